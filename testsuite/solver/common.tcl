# What the solver's tests share.

set gcn_solve $top_builddir/gcn-solve
set device_apis [lmap api {acc omp} {
    expr { "$api-[gcn_arch]" in $config(SOLVER_MODULES) ? $api : [continue] }
}]

# The programs hold no image from which gcn-run could take the architecture.
set solver_arch [list --arch=[gcn_arch]]

proc has_solver {} {
    if { $::config(SOLVER_MODULES) eq "" } {
        gcn_unsupported "the solver is not built"
    }
    return [expr { $::config(SOLVER_MODULES) ne "" }]
}

# Whole solves take too long in the interpreter, and compiling all of a module up front does too.
proc solver_runners {} {
    set variants [lsort -unique [string map {interp tiered jit tiered} [gcn_variants]]]
    return [concat {*}[lmap variant $variants {
        list $variant [concat env ACC_DEVICE_TYPE=radeon [gcn_runner $variant $::solver_arch]]
    }]]
}

# The text of a Matrix Market file, from its banner's last three words and its lines.
proc matrix_text { kind args } {
    return [join [list "%%MatrixMarket matrix $kind" {*}$args ""] \n]
}
