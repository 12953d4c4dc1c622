-- Has each page checked, then adds what every page needs. The rules are in imbalance_site/checks.py.

local root = quarto.project.directory

local function check(doc)
  local python = os.getenv("QUARTO_PYTHON") or "python"
  local arguments = { "-m", "imbalance_site.checks", root, quarto.doc.input_file }
  local problems = pandoc.pipe(python, arguments, pandoc.write(doc, "json"))
  if problems ~= "" then
    io.stderr:write("\n" .. problems .. "\n\n")
    os.exit(1) -- Quarto's error() only logs.
  end
end

local function without_token(element)
  element.attributes.token = nil
  return element
end

local function is_exploratory()
  local file = io.open(root .. "/.build/mode")
  return file ~= nil and file:close()
end

local function add_assets()
  local fonts = {}
  for _, name in ipairs(pandoc.system.list_directory(quarto.utils.resolve_path("fonts"))) do
    table.insert(fonts, { name = name, path = "fonts/" .. name })
  end
  local deferred = { defer = "" }
  quarto.doc.add_html_dependency({
    name = "imbalance",
    version = "1",
    scripts = {
      { path = root .. "/.build/plotly.min.js", attribs = deferred },
      { path = "../figures/draw.js", attribs = deferred },
      { path = "../widgets/svg.js", attribs = deferred },
      { path = "../widgets/lab.js", attribs = deferred },
      { path = "../widgets/sandbox.js", attribs = deferred },
      { path = "access.js", attribs = deferred },
    },
    stylesheets = { "fonts.css", "../widgets/widgets.css" },
    resources = fonts,
  })
end

function Pandoc(doc)
  check(doc)
  add_assets()
  doc = doc:walk({ Span = without_token, Div = without_token })
  if is_exploratory() then
    local notice = "Exploratory. This page was built with other settings. Its numbers are not checked, "
      .. "and its sentences were written for the published ones."
    doc.blocks:insert(1, pandoc.Div(pandoc.Para(notice), { class = "exploratory", role = "note" }))
  else
    local file = pandoc.path.split_extension(pandoc.path.filename(quarto.doc.input_file)) .. ".ipynb"
    local link = '<p class="as-notebook"><a href="%s?download" download>Download this page as a notebook</a></p>'
    doc.blocks:insert(pandoc.RawBlock("html", link:format(file)))
  end
  return doc
end
