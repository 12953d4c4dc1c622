// The threshold lab. Every count and rate is looked up; only the cost is multiplied out here.
for (const widget of document.querySelectorAll(".widget.lab")) {
  const { element, set, field, menus, readouts, plot, x, y, colour, percent, content } = window.imbalanceWidgets;
  const lab = content(widget);
  const address = new URL(location.href);
  const asked = (name, otherwise) => {
    const value = Number.parseFloat(address.searchParams.get(name));
    return Number.isFinite(value) ? value : otherwise;
  };
  const count = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 2 });
  const byAmount = "missed_amount" in lab.models[0];

  let model, followers;
  let wanted = asked("threshold", lab.threshold);

  const chosen = menus(lab.menus, (name) => address.searchParams.get(name) ?? lab.start[name], () => (load(), remember()));
  const slider = element("input", { type: "range", name: "threshold", min: 0, step: 1 });
  const shownThreshold = element("b", { "data-figure": "threshold" });
  const costs = ["cost_fp", "cost_fn"].map((name, position) =>
    element("input", { type: "number", name, min: 0, step: "any", inputmode: "decimal", value: Math.abs(asked(name, lab.costs[position])) }),
  );
  const figures = readouts({
    caught: "Caught", missed: "Missed", false_alarms: "False alarms", passed: "Rightly passed",
    precision: "Precision", recall: "Recall", ...(lab.small ? {} : { cost: "Total cost" }),
  });
  const plots = element("div", { class: "plots" });
  const costFields = [field("A false alarm costs", costs[0]), field(byAmount ? "A miss costs, per unit of amount" : "A miss costs", costs[1])];
  widget.append(
    element("div", { class: "fields" }, ...chosen.fields, ...(lab.small ? [] : costFields)),
    element("label", { class: "slider" }, element("span", {}, "Threshold ", shownThreshold), slider),
    figures.list,
    plots,
  );

  const costsAreValid = () => costs.every((input) => input.value !== "" && input.validity.valid);
  const costAt = (point) =>
    costs[0].valueAsNumber * model.false_alarms[point] + costs[1].valueAsNumber * (model.missed_amount ?? model.missed)[point];
  const least = (measure) => model.threshold.reduce((best, _, point) => (measure(point) <= measure(best) ? point : best), 0);

  function curve(svg, across, up, style = "") {
    const points = across.flatMap((value, point) => (up[point] === null ? [] : `${x(value).toFixed(1)} ${y(up[point]).toFixed(1)}`));
    const dot = element("circle", { r: 4.5, class: `dot ${style}` });
    svg.append(element("path", { class: `curve ${style}`, d: points.length ? `M${points.join("L")}` : "" }), dot);
    followers.push((point) => set(dot, { cx: x(across[point]), cy: y(up[point] ?? 0), visibility: up[point] === null ? "hidden" : "visible" }));
    return svg;
  }

  function load() {
    model = lab.models.find(({ choice }) => chosen.matches(choice));
    followers = [];
    colour(widget, model.colours);
    const scores = plot("The share of each class at or above each score", "Score (negatives dashed)", "Share flagged", model.ticks);
    plots.replaceChildren(
      curve(plot("Precision against recall", "Recall", "Precision"), model.recall, model.precision),
      curve(plot("Recall against false alarm rate", "False alarm rate", "Recall"), model.false_alarm_rate, model.recall),
      curve(curve(scores, model.place, model.false_alarm_rate, "negatives"), model.place, model.recall),
    );
    slider.max = model.threshold.length - 1;
    slider.value = least((point) => Math.abs(model.threshold[point] - wanted));
    update();
  }

  function update() {
    const point = slider.valueAsNumber;
    shownThreshold.textContent = model.threshold[point];
    slider.setAttribute("aria-valuetext", `${model.threshold[point]}: ${model.caught[point]} caught, ${model.false_alarms[point]} false alarms`);
    for (const name of ["caught", "missed", "false_alarms", "passed"]) figures.values[name].textContent = count(model[name][point]);
    for (const name of ["precision", "recall"]) figures.values[name].textContent = percent(model[name][point]);
    if (!lab.small) figures.values.cost.textContent = costsAreValid() ? count(costAt(point)) : "–";
    followers.forEach((follow) => follow(point));
  }

  function moved() {
    wanted = model.threshold[slider.valueAsNumber];
    update();
    remember();
  }

  // Browsers limit how often the address may change, so this waits for a pause.
  let waiting;
  function remember() {
    clearTimeout(waiting);
    if (address.protocol === "about:") return;
    waiting = setTimeout(() => {
      const now = new URL(location.href);
      for (const input of widget.querySelectorAll("select, input[type=number]")) now.searchParams.set(input.name, input.value);
      now.searchParams.set("threshold", model.threshold[slider.valueAsNumber]);
      history.replaceState(null, "", now);
    }, 150);
  }

  slider.addEventListener("input", moved);
  for (const input of costs) {
    input.addEventListener("input", () => {
      if (costsAreValid()) slider.value = least(costAt);
      moved();
    });
  }
  load();
}
