// Waiting.

export function sleep(seconds) {
  return new Promise((resume) => setTimeout(resume, seconds * 1000));
}

export function nextPaint() {
  return new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
}
