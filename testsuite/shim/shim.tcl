# What the shim's tests share.

set shim_flags [list -I$top_srcdir/include -L$top_builddir/.libs -Wl,-rpath,$top_builddir/.libs -lgomp-shim]

proc have_shim {} {
    if { [file exists $::top_builddir/.libs/libgomp-shim.so] } {
        return 1
    }
    gcn_unsupported "the shim is not built"
    return 0
}

# As gcn_test_offload, but under the first variant only: these messages do not depend on the engine.
proc shim_test { name options command args } {
    return [gcn_test $name [concat [gcn_runner [lindex [concat [lsearch -all -inline -not -regexp [gcn_variants] \
        {stock|gpu}] interp] 0] $options] $command] {*}$args]
}

# The number of the first line of the test's FILE that holds TEXT.
proc line_of { file text } {
    set number 0
    foreach line [split [gcn_read_file $::test_dir/$file] \n] {
        incr number
        if { [string first $text $line] >= 0 } {
            return $number
        }
    }
    error "$file has no line with $text"
}
