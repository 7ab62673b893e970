// Waiting.

export function sleep(seconds) {
  return new Promise((resume) => setTimeout(resume, seconds * 1000));
}
