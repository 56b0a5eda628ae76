# Tabulate lines of: name, then the device's and the host's time under OpenMP and OpenACC, then the native time.
# Regions under 2 ms stay out of the means, because host fallback starts new threads for each.

function ratio(column, device, host) {
  if (device == "wrong") {
    failed = 1
    return sprintf("%8s", "wrong")
  }
  if (host >= 2 && $1 != "tiny") {
    sum[column] += log(device / host)
    count[column]++
  }
  return sprintf("%7.2fx", device / host)
}

function mean(column) {
  return count[column] ? sprintf("%7.2fx", exp(sum[column] / count[column])) : sprintf("%8s", "-")
}

BEGIN {
  layout = "%-14s %9s %9s %8s %8s   %9s %9s %8s\n"
  printf layout, "ms", "OpenMP", "fallback", "ratio", "/ native", "OpenACC", "fallback", "ratio"
}

{
  printf layout, $1, $2, $3, ratio(1, $2, $3), ratio(2, $2, $6), $4, $5, ratio(3, $4, $5)
  fflush()
}

END {
  printf layout, "geometric mean", "", "", mean(1), mean(2), "", "", mean(3)
  exit failed
}
