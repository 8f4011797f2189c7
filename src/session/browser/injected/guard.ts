/** Runs in every frame. Chromium fetches what speculation rules name without passing the gate, and no switch stops that. */
export function dropSpeculation(): void {
  const drop = (): void => {
    for (const script of Array.from(document.scripts)) if (/speculationrules/i.test(script.type)) script.remove();
  };
  new MutationObserver(drop).observe(document, { childList: true, subtree: true });
}
