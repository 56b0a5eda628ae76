# What the instruction tests share: llvm-mc, the opcode table, and running snippets inside harness.s.

# Gives 0, and records a skip, if the tests cannot run.
proc isa_available {} {
    if { $::config(LLVM_CONFIG) ne "" && [file exists $::top_builddir/isa-run] } {
        set ::llvm_tools [exec $::config(LLVM_CONFIG) --bindir]
        return 1
    }
    gcn_unsupported "needs the software device and LLVM"
    return 0
}

proc llvm_mc { arch text args } {
    return [exec $::llvm_tools/llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=$arch -mattr=+wavefrontsize64 {*}$args << $text]
}

proc generation { arch } {
    return [string range $arch 3 end-2]
}

# The gfx9 column has rows that only some of its processors have.
set later_gfx9_rows {
    v_accvgpr_read_b32 {gfx908 gfx90a gfx942}   v_accvgpr_write_b32 {gfx908 gfx90a gfx942}   v_accvgpr_mov_b32 {gfx90a gfx942}
    buffer_wbl2 {gfx90a gfx942}   buffer_invl2 {gfx90a gfx942}   v_mov_b64 gfx942   v_lshl_add_u64 gfx942
    v_pk_mov_b32 {gfx90a gfx942}
    buffer_wbinvl1 {gfx803 gfx900 gfx906 gfx908 gfx90a}   buffer_wbinvl1_vol {gfx803 gfx900 gfx906 gfx908 gfx90a}
}

# Each is {name encoding result {operands} writes_flag}.
proc opcode_rows { arch } {
    return [lmap row [split [exec $::top_builddir/isa-decode $arch rows] \n] {
        set name [lindex $row 0]
        if { [dict exists $::later_gfx9_rows $name] && $arch ni [dict get $::later_gfx9_rows $name] } continue
        set row
    }]
}

# Tests are written with gfx9's names for additions.
proc in_dialect { arch code } {
    if { [generation $arch] < 10 } {
        return [expr { $arch eq "gfx803" ? [string map {_co_u32 _u32} $code] : $code }]
    }
    return [string map {
        v_addc_co_ v_add_co_ci_   v_subb_co_ v_sub_co_ci_   v_subbrev_co_ v_subrev_co_ci_
        v_add_u32 v_add_nc_u32    v_sub_u32 v_sub_nc_u32    v_subrev_u32 v_subrev_nc_u32
    } $code]
}

# Writes snippets.bin.  A snippet's instructions are separated by semicolons.
proc assemble_snippets { arch snippets } {
    set table ""
    set bodies ""
    set index 0
    foreach snippet $snippets {
        append table ".long snippet$index - descriptor\n"
        append bodies "snippet$index:\n[string map {; \n} $snippet]\ns_setpc_b64 s\[44:45\]\n"
        incr index
    }
    set harness [gcn_read_file $::test_dir/harness.s]
    set source [in_dialect $arch ".macro snippet_table\n$table.endm\n$harness$bodies"]
    # LLVM takes the older names, but for these.
    set renamed [dict get {0 {} 11 {ds_cmpst_ ds_cmpstore_ s_inst_prefetch s_set_inst_prefetch_distance}
                           942 {buffer_invl2 buffer_inv " glc" " sc0"}} \
                     [expr { $arch eq "gfx942" ? 942 : [generation $arch] == 11 ? 11 : 0 }]]
    regsub -all {(s_atomic[^\n]*) sc0} [string map $renamed $source] {\1 glc} source
    llvm_mc $arch $source -filetype=obj -o snippets.o
    exec $::llvm_tools/llvm-objcopy -O binary -j .text snippets.o snippets.bin
}

# Gives a result for each of LINES (see run.c), or nothing if ENGINE is not built.  Settings may follow its name.
proc run_snippets { arch engine lines } {
    set settings [lassign $engine engine]
    set result [gcn_exec [list $::top_builddir/isa-run $arch snippets.bin] \
                    -env [list SOFTGCN_ENGINE=$engine SOFTGCN_CACHE_SIZE=0 {*}$settings] \
                    -input "[join $lines \n]\n" -timeout [expr { 120 + [llength $lines] }]]
    set results [split [string trim [dict get $result stdout]] \n]
    if { [dict get $result status] == 77 } {
        gcn_unsupported $results
        return {}
    }
    while { [llength $results] < [llength $lines] } {
        lappend results "no result; status [dict get $result status]"
    }
    return $results
}

proc isa_engines {} {
    return [lsearch -all -inline -regexp $::env(VARIANTS) {^(interp|jit)$}]
}

# A number's bits.  A suffix f or d makes it a float or a double.
proc bits_of { value } {
    if { [regexp {^(?!-?0x)(.*[0-9nf])([fd])$} $value -> number type] } {
        lassign [dict get {f {r iu} d {q wu}} $type] from to
        binary scan [binary format $from $number] $to value
        # Tcl gives the largest float in place of infinity.
        incr value [expr { $type eq "f" && abs($number) > 3.5e38 }]
    }
    return [expr { $value & 0xffffffffffffffff }]
}

# The changes (see run.c) for NAME=VALUE in the lanes of MASK.  NAME is a register, or word N of each lane's 16 bytes of
# memory (mN) or LDS (lN); a capital letter means 64 bits.  A VALUE in braces is an expression in $lane.
proc changes_for { name value mask } {
    set name [string map {vcc S16 exec S18 scc s20} $name]
    set file [string index $name 0]
    lassign [dict get {s {0 1 0} v {64 64 1} m {576 1 4} l {1600 1 4}} [string tolower $file]] base size stride
    set first [expr { $base + [string range $name 1 end] * $size }]
    set values [list [expr { $stride ? $mask : 1 }] $value]
    if { [string index $value 0] eq "\{" } {
        set values {}
        for { set lane 0 } { $lane < 64 } { incr lane } {
            lappend values [expr { $mask & 1 << $lane }] [expr [lindex $value 0]]
        }
    }
    set changes {}
    foreach {lanes value} $values {
        set bits [bits_of $value]
        lappend changes [format %d,%d,%lx,%x $first $stride $lanes [expr { $bits & 0xffffffff }]]
        if { [string is upper $file] } {
            lappend changes [format %d,%d,%lx,%x [expr { $first + $size }] $stride $lanes [expr { $bits >> 32 }]]
        }
    }
    return $changes
}
