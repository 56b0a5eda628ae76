# Turn lines of plugin, model, case and time into a table of medians and speed-ups.

function median(key,    n, i, j, sorted) {
  n = count[key]
  for (i = 1; i <= n; i++) {
    for (j = i; j > 1 && sorted[j - 1] > times[key, i]; j--)
      sorted[j] = sorted[j - 1]
    sorted[j] = times[key, i]
  }
  return (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
}

function columns(model, name,    stock, ours) {
  stock = median("stock" SUBSEP model SUBSEP name)
  ours = median("ours" SUBSEP model SUBSEP name)
  speedup[model, name] = stock / ours
  if (worst == "" || stock / ours < lowest) {
    lowest = stock / ours
    worst = model " " name
  }
  return sprintf("%12.2f %11.2f %7.2fx", stock, ours, stock / ours)
}

{
  if (!($3 in seen))
    names[seen[$3] = ++cases] = $3
  times[$1, $2, $3, ++count[$1, $2, $3]] = $4 + 0
}

END {
  printf "%-33s %12s %11s %8s %13s %11s\n", "", "OpenMP: GCC", "ours", "", "OpenACC: GCC", "ours"
  for (i = 1; i <= cases; i++)
    printf "%-33s %s  %s\n", names[i], columns("openmp", names[i]), columns("openacc", names[i])

  product = speedup["openmp", "region, empty"] * speedup["openmp", "region, 3 arrays present"] \
    * speedup["openmp", "region, present and a reduction"] * speedup["openmp", "region, 3 arrays of 8 KiB tofrom"] \
    * speedup["openacc", "region, 3 arrays present"] * speedup["openacc", "region, 100 queued and one wait"]
  if (product > 0)
    printf "Geometric mean of the four blocking OpenMP regions and OpenACC's present and queued ones: %.2fx\n", \
      product ^ (1 / 6)
  printf "Lowest: %.2fx (%s)\n", lowest, worst
}
