/** The control that had the focus has gone, and the keyboard would otherwise begin again at the top of the window. */
export function rescueFocus(): void {
  requestAnimationFrame(() => {
    if (document.activeElement === document.body) document.querySelector("main")?.focus({ preventScroll: true });
  });
}
