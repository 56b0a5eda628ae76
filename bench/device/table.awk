# Tabulate lines of: name, then the device's and the host's time under OpenMP and OpenACC, then the native time.
# Regions under 2 ms stay out of the means, because host fallback starts new threads for each.

function ratio(column, device, host,    mean) {
  if (device == "wrong") {
    failed = 1
    return sprintf("%8s", "wrong")
  }
  is_floor = index(" " floors " ", " " $1 " ") > 0
  any_floor += is_floor
  for (mean = 0; mean < 2 - is_floor && $1 != "tiny" && (host >= 2 || device >= 2); mean++) {
    sum[mean, column] += log(device / host)
    count[mean, column]++
  }
  return sprintf("%7.2fx", device / host)
}

function mean_of(mean, column) {
  return count[mean, column] ? sprintf("%7.2fx", exp(sum[mean, column] / count[mean, column])) : sprintf("%8s", "-")
}

function print_means(title, mean) {
  printf layout, title, "", "", mean_of(mean, 1), mean_of(mean, 2), "", "", mean_of(mean, 3)
}

BEGIN {
  layout = "%-16s %9s %9s %8s %8s   %9s %9s %8s\n"
  printf layout, "ms", "OpenMP", "fallback", "ratio", "/ native", "OpenACC", "fallback", "ratio"
}

{
  printf layout, $1, $2, $3, ratio(1, $2, $3), ratio(2, $2, $6), $4, $5, ratio(3, $4, $5)
  fflush()
}

END {
  print_means("geometric mean", 0)
  if (any_floor)
    print_means("  without floors", 1)
  exit failed
}
