"""The product's version. The build reads it from here, so that a command needs no package metadata to start."""

VERSION = "0.2.0"
