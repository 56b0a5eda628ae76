# What the checker's tests share.

# All that a program without findings prints.  One that ran no kernel prints more.
set clean {^gcn: check: 0 errors, 0 warnings, 0 notes\n$}

proc have_checker {} {
    if { [file exists $::top_builddir/.libs/libgomp-shim.so] && [file exists $::top_builddir/.libs/libhsa-softgcn.so] } {
        return 1
    }
    gcn_unsupported "the checker needs the shim and the software device"
    return 0
}

proc check_test { name command args } {
    gcn_test_offload $name $command -run --check -skip {stock stock-rocr rocr rocr6 gpu} {*}$args
}
