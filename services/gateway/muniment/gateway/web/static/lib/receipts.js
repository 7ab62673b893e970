// The signed action behind a citation.

import { call } from "./api.js";
import { openDialog } from "./dialogs.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { live } from "./live.js";
import { button, facts, section } from "./widgets.js";

export function receiptButton(hash) {
  if (!hash) return null;
  const open = () =>
    live(openDialog("Receipt").appendChild(h("div")), () => call("aingle_dag_action", { hash }), receipt);
  return button([icon("receipt"), hash.slice(0, 8)], open, {
    class: "receipt",
    "aria-label": `Receipt ${hash.slice(0, 8)}`,
  });
}

function receipt(action) {
  const { signature, public_key, canonical, procedure } = action.verification;
  const hex = (value) => value && h("code", {}, value);
  const steps = procedure.map((step) => h("li", {}, step.replaceAll("`", "")));
  return [
    facts([
      ["Records", action.payload_summary],
      ["Signed", new Date(action.timestamp).toLocaleString()],
      ["Hash", hex(action.hash)],
      ["Content hash", hex(action.content_hash)],
      ["Public key", hex(public_key)],
      ["Signature", hex(signature)],
      ["Canonical", hex(canonical)],
    ]),
    section("To check it offline", null, h("ol", {}, steps)),
  ];
}
