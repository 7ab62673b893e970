// Spell out the characters that draw nothing, or that reorder the text around them.

import { h } from "./dom.js";

const INVISIBLE = /((?![ \t\n])[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

export function spelledOut(text) {
  return text.split(INVISIBLE).map((piece, index) => (index % 2 ? codeOf(piece) : piece));
}

function codeOf(character) {
  const code = character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  return h("mark", { class: "invisible", title: "An invisible character" }, `U+${code}`);
}
