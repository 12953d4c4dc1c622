// Blocks that scroll sideways must be reachable by keyboard.
for (const block of document.querySelectorAll("div.sourceCode, pre.sourceCode, .math.display, math[display=block]")) {
  block.tabIndex = 0;
}
