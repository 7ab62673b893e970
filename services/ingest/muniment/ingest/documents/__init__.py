"""Files whose bytes are not their text: PDF, Word, HTML, notebooks and canvases. Each is turned into a `Document`."""
