// Lights up a node and its words together, when either is pointed at or has the focus.
for (const kind of ["pointerover", "focusin"]) {
  document.addEventListener(kind, (event) => {
    const variablesOf = (element) => element.dataset.variables.split(" ");
    for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
    const target = event.target.closest?.("[data-variables]");
    for (const element of target?.closest("figure").querySelectorAll("[data-variables]") ?? []) {
      const isLinked = element.tagName !== target.tagName
        && variablesOf(element).some((x) => variablesOf(target).includes(x));
      element.classList.toggle("lit", isLinked || element === target);
    }
  });
}
