# Draw the lines that table.awk reads as an SVG chart of ratios, on a logarithmic scale.

function x_of(ratio) {
  return left + (width - left - 20) * log(ratio / least) / log(most / least)
}

function mark(series, x, y) {
  printf shapes[series] " fill=\"%s\"/>\n", x, y, colours[series]
}

function text(x, y, anchor, words) {
  gsub(/&/, "\\&amp;", words)
  gsub(/</, "\\&lt;", words)
  printf "<text x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, words
}

function line(x1, y1, x2, y2, colour) {
  printf "<path d=\"M%.1f %d L%.1f %d\" stroke=\"%s\"/>\n", x1, y1, x2, y2, colour
}

BEGIN {
  width = 720; left = 100; top = 60; pitch = 20; least = 0.1; most = 100
  split("OpenMP over host fallback,OpenMP over -march=native,OpenACC over host fallback", titles, ",")
  split("#0b62a4 #7fb7dd #d9600a", colours, " ")
  shapes[1] = "<path d=\"M%.1f %d m-5 0 a5 5 0 0 0 10 0 a5 5 0 0 0 -10 0\""
  shapes[2] = "<path d=\"M%.1f %d m-3 -3 h6 v6 h-6 z\""
  shapes[3] = "<path d=\"M%.1f %d m0 -5 l5 9 h-10 z\""
}

$1 != "tiny" && !/wrong/ {
  names[++rows] = $1
  ratios[rows, 1] = $2 / $3; ratios[rows, 2] = $2 / $6; ratios[rows, 3] = $4 / $5
  for (series = 1; series <= 3; series++) {
    while (ratios[rows, series] > most) most *= 10
    while (ratios[rows, series] < least) least /= 10
  }
}

END {
  bottom = top + rows * pitch
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" font-size=\"12\">\n", width, bottom + 36
  print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
  text(width / 2, 18, "middle", "The software device's time over the host's; less is faster")
  for (series = 1; series <= 3; series++) {
    mark(series, left + 205 * (series - 1), 36)
    text(left + 205 * (series - 1) + 10, 40, "start", titles[series])
  }
  for (tick = least; tick < 2 * most; tick *= 10)
    for (step = 1; step <= (tick < most / 2 ? 3 : 1); step += 2) {
      line(x_of(tick * step), top - 8, x_of(tick * step), bottom + 8, sprintf("%g", tick * step) == "1" ? "#444" : "#ddd")
      text(x_of(tick * step), bottom + 24, "middle", tick * step "x")
    }
  for (row = 1; row <= rows; row++) {
    y = top + (row - 0.5) * pitch
    line(left, y, width - 20, y, "#eee")
    text(left - 10, y + 4, "end", names[row])
    for (series = 1; series <= 3; series++)
      mark(series, x_of(ratios[row, series]), y)
  }
  print "</svg>"
}
