#set page(paper: "a4", margin: (x: 2.5cm, y: 2.4cm), numbering: "1")
#set text(font: "New Computer Modern", size: 10pt, lang: "en", hyphenate: false, ligatures: false)
#set par(spacing: 1em, leading: 0.62em)
#set list(indent: 0.6em, spacing: 0.75em)
#set enum(indent: 0.6em, spacing: 0.75em)
#show heading.where(level: 1): set text(size: 16pt)
#show heading.where(level: 2): set text(size: 12.5pt)
#show heading.where(level: 2): set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 3): set block(above: 1.6em, below: 0.8em)
#show raw: set text(size: 1.03em)

#let badge(words, line, fill) = box(
  fill: rgb(fill), radius: 4pt, inset: (x: 4pt), outset: (y: 2.5pt),
  text(fill: rgb(line), size: 8pt, weight: "bold", words),
)
#let quiet(body) = text(size: 8.8pt, fill: rgb("#50565f"), body)
#let byline(body) = block(sticky: true, quiet(body))
#let inset(body) = block(width: 100%, inset: (left: 10pt, y: 3pt), stroke: (left: 1.5pt + rgb("#d0d4db")), body)
#let displayed(formula) = align(center, par(text(top-edge: "bounds", bottom-edge: "bounds", formula)))
#let rows(widths, ..cells) = block(above: 1.1em, below: 1.1em, table(
  columns: widths.map(width => width * 100%), inset: (left: 0pt, right: 8pt, y: 5pt),
  stroke: (x, y) => (bottom: 0.4pt + rgb("#b9bec7")), ..cells,
))
#let path(points, paint, fill, width, dash) = place(curve(
  fill: fill, stroke: if paint != none { (paint: paint, thickness: width * 1pt, dash: dash, join: "round") },
  curve.move(points.first().map(x => x * 1pt)),
  ..points.slice(1).map(point => curve.line(point.map(x => x * 1pt))),
  ..if fill != none { (curve.close(mode: "straight"),) },
))
#let placed(x, y, side, body) = place(
  dx: x * 1pt - if side == center { 100pt } else if side == right { 200pt } else { 0pt }, dy: y * 1pt,
  box(width: 200pt, align(side, text(size: 8pt, top-edge: "baseline", body))),
)
#let drawing(width, height, body, caption) = block(width: 100%, breakable: false, above: 1.2em, below: 1.2em, {
  layout(room => align(center, scale(
    calc.min(1, room.width / (width * 1pt)) * 100%, reflow: true,
    box(width: width * 1pt, height: height * 1pt, align(left + top, body)),
  )))
  align(center, quiet(caption))
})
