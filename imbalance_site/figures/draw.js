// Draws each figure when it comes near the screen, and again when the width or the colour scheme changes.
(() => {
  const NARROW = 560;
  const isDark = () => document.body.classList.contains("quarto-dark");

  function figureFor(plot, narrow, dark) {
    const text = plot.querySelector("script").textContent;
    let figure = JSON.parse(text);
    if (dark) figure = JSON.parse(text.replace(/#[0-9a-f]{6}/g, (colour) => figure.dark[colour] ?? colour));
    for (const [name, value] of Object.entries((narrow && figure.layout.meta?.narrow) || {})) {
      if (typeof value !== "object") figure.layout[name] = value;
      else figure.layout[name] = { ...figure.layout[name], ...value };
    }
    return figure;
  }

  // Plotly's own buttons cannot be reached by keyboard.
  function replaceButtons(plot, holder, layout) {
    plot.querySelector("button")?.remove();
    for (const { label, args } of layout.updatemenus?.[0].buttons ?? []) {
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
      button.addEventListener("click", () => Plotly.animate(holder, args[0], { ...args[1], mode: "immediate" }).catch(() => {}));
      plot.prepend(button);
    }
    delete layout.updatemenus;
  }

  async function draw(plot) {
    const holder = plot.querySelector("div");
    const width = plot.clientWidth;
    const state = `${width} ${isDark()}`;
    if (!width || plot.dataset.state === state) return;
    plot.dataset.state = state;
    const { data, layout, frames } = figureFor(plot, width < NARROW, isDark());
    holder.style.minHeight = `${layout.height}px`;
    if (!plot.dataset.near) return delete plot.dataset.state;
    replaceButtons(plot, holder, layout);
    await document.fonts.ready;
    await Plotly.newPlot(holder, { data, layout: { ...layout, width }, frames, config: { displayModeBar: false } });
    plot.dataset.drawn = "true";
  }

  const plots = [...document.querySelectorAll(".plot")];
  const resized = new ResizeObserver((entries) => entries.forEach(({ target }) => requestAnimationFrame(() => draw(target))));
  const approached = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        target.dataset.near = "true";
        draw(target);
      }
    },
    { rootMargin: "400px" },
  );
  for (const plot of plots) {
    resized.observe(plot);
    approached.observe(plot);
  }
  new MutationObserver(() => plots.forEach(draw)).observe(document.body, { attributeFilter: ["class"] });
  addEventListener("beforeprint", () => plots.forEach((plot) => ((plot.dataset.near = "true"), draw(plot))));
})();
