// Call the engine's operations. The session is kept by origin, so no other port or site can read or send it.

const sessionKey = `session:${new URLSearchParams(location.search).get("vault") ?? localStorage.lastVault}`;
let signedOut = () => {};

export function onSignedOut(listener) {
  signedOut = listener;
}

/** Trade the link's one-time code for a session. Without a code, there must be a session already. */
export async function signIn() {
  const code = location.hash.match(/^#sign-in=(.+)/)?.[1];
  if (code) {
    history.replaceState(null, "", "#/board");
    try {
      localStorage[sessionKey] = (await post("/sign-in", { code })).session;
      localStorage.lastVault = sessionKey.replace("session:", "");
    } catch (error) {
      if (!localStorage[sessionKey]) throw error;
    }
  }
  if (!localStorage[sessionKey]) throw new Error("Run this in the vault's folder, and a signed-in tab will open.");
}

/** The operation's result, with its `notices` if it has any. A refusal is thrown, with a message that is fit to show. */
export async function call(operation, values = {}, options = {}) {
  const headers = { Authorization: `Session ${localStorage[sessionKey]}` };
  try {
    const { result, notices } = await post(`/api/${operation}`, values, { headers, ...options });
    return notices.length && result?.constructor === Object ? { ...result, notices } : result;
  } catch (error) {
    if (error.status === 401) signedOut(error);
    throw error;
  }
}

async function post(url, body, options = {}) {
  let response;
  try {
    response = await fetch(url, { method: "POST", body: JSON.stringify(body), ...options });
  } catch {
    const message = "The engine is not answering. Start it again with `muniment open`.";
    throw Object.assign(new Error(message), { isUnanswered: true });
  }
  const answer = await response.json().catch(() => ({ error: `The engine answered ${response.status}.` }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}
