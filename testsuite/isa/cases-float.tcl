# Floating-point arithmetic.  Half-precision values are written as bits: 0x3c00 is 1, 0x4000 is 2, 0x4200 is 3.

# From gfx10, a 16-bit result leaves the upper half of its register alone.
proc kept_half { name } {
    return [expr { $::generation >= 10 && [regexp {^v_cvt_.16|^v_(?!cvt).*16$} $name] ? 0x12340000 : 0 }]
}

foreach {name x y result} {
    v_add_f32 1.5f 2.25f 3.75f     v_add_f32 1 1 2     v_sub_f32 1.5f 2.0f -0.5f     v_subrev_f32 1.5f 2.0f 0.5f
    v_mul_f32 0x00800000 0.5f 0x00400000
    v_min_f32 -1.0f 2.0f -1.0f     v_min_f32 0.0f -0.0f -0.0f     v_min_f32 0x7fc00000 2.0f 2.0f
    v_min_f32 2.0f 0x7f800001 0x7fc00001
    v_max_f32 -1.0f 2.0f 2.0f      v_max_f32 -0.0f 0.0f 0.0f      v_max_f32 2.0f 0x7fc00000 2.0f
    v_ldexp_f32 3.0f -149 3        v_ldexp_f32 1.0f 128 0x7f800000
    v_add_f16 0x13c00 0x4000 0x4200     v_add_f16 0x6800 0x3c00 0x6800     v_sub_f16 0x3c00 0x4000 0xbc00
    v_subrev_f16 0x3c00 0x4000 0x3c00   v_mul_f16 0x7bff 0x4000 0x7c00     v_min_f16 0x4000 0xbc00 0xbc00
    v_max_f16 0x7e00 0xbc00 0xbc00      v_ldexp_f16 0x3c00 0xffe8 0x0001
} {
    case "$name v0, v1, v2" "v0=0x12345678 v1=$x v2=$y" v0=[expr { [bits_of $result] | [kept_half $name] }]
}
foreach {name x y result} {
    v_add_f64 1.5d 2.25d 3.75d     v_mul_f64 0x0010000000000000 0.5d 0x0008000000000000
    v_min_f64 0.0d -0.0d -0.0d     v_min_f64 0x7ff8000000000000 2.0d 2.0d     v_max_f64 -3.0d 2.0d 2.0d
} {
    case "$name v\[0:1\], v\[2:3\], v\[4:5\]" "V2=$x V4=$y" V0=$result
}
case {v_ldexp_f64 v[0:1], v[2:3], v4} {V2=3.0d v4=-1074} V0=3
case {v_add_f64 v[0:1], -|v[2:3]|, 0.5} V2=-2.0d V0=-1.5d
case {v_add_f16 v0, 2.0, v1} {v0=0 v1=0x3c00} v0=0x4200
cases {v_add_f32_e64 v0, v1, v1 clamp} v1=0.75f v0=1.0f v1=-1.0f v0=0 v1=0.25f v0=0.5f v1=0x7fc00000 v0=0

# (1 + e)(1 - e) - 1 is 0 unless the operation is fused.
case {v_fma_f32 v0, v1, v2, -1.0} {v1=0x3f800001 v2=0x3f7ffffe} v0=0xa8800000
case {v_fma_f64 v[0:1], v[2:3], v[4:5], -1.0} {V2=0x3ff0000000000001 V4=0x3feffffffffffffe} V0=0xb970000000000000
case {v_fma_f16 v0, v1, v2, -1.0} {v0=0x12345678 v1=0x3c01 v2=0x3bfe} v0=[expr { $generation > 8 ? 0x12348010 : 0x8010 }]

foreach {name x result} {
    v_cvt_i32_f32 -2.75f -2     v_cvt_i32_f32 3e9f 0x7fffffff     v_cvt_i32_f32 -3e9f 0x80000000     v_cvt_i32_f32 0x7fc00000 0
    v_cvt_u32_f32 3e9f 3000000000     v_cvt_u32_f32 -1.0f 0     v_cvt_u32_f32 5e9f -1     v_cvt_u32_f32 0x7fc00000 0
    v_cvt_i32_f64 2147483647.5d 0x7fffffff     v_cvt_i32_f64 -1e10d 0x80000000     v_cvt_i32_f64 -7.9d -7
    v_cvt_u32_f64 4294967294.5d -2     v_cvt_u32_f64 -0.5d 0     v_cvt_u32_f64 1e10d -1
    v_cvt_f32_i32 -16777217 -16777216.0f     v_cvt_f32_u32 -1 4294967296.0f
    v_cvt_f64_i32 -1 -1.0d     v_cvt_f64_u32 -1 4294967295.0d     v_cvt_f64_f32 1 0x36a0000000000000
    v_cvt_f32_f64 0x3ff0000030000000 0x3f800002     v_cvt_f16_f32 65520.0f 0x7c00     v_cvt_f32_f16 0x10001 0x33800000
    v_cvt_f16_u16 0x1fffd 0x7c00     v_cvt_f16_i16 0xfffd 0xc200
    v_cvt_u16_f16 0x7bff 65504     v_cvt_u16_f16 0xbc00 0     v_cvt_i16_f16 0x7bff 0x7fff     v_cvt_i16_f16 0xc200 0xfffd
    v_trunc_f16 0xc100 0xc000     v_trunc_f32 -2.5f -2.0f     v_trunc_f64 -2.5d -2.0d
    v_ceil_f16 0x4100 0x4200      v_ceil_f32 -0.5f -0.0f      v_ceil_f64 2.25d 3.0d
    v_floor_f16 0xc100 0xc200     v_floor_f32 -2.5f -3.0f     v_floor_f64 2.75d 2.0d
    v_rndne_f16 0x4100 0x4000     v_rndne_f32 3.5f 4.0f       v_rndne_f64 -2.5d -2.0d
    v_rcp_iflag_f32 4.0f 0.25f
    v_rcp_f16 0xc000 0xb800       v_rcp_f32 -0.0f 0xff800000  v_rcp_f32 -2.0f -0.5f     v_rcp_f64 8.0d 0.125d
    v_rsq_f16 0x4400 0x3800       v_rsq_f32 4.0f 0.5f         v_rsq_f64 16.0d 0.25d
    v_sqrt_f16 0x4400 0x4000      v_sqrt_f32 -0.0f -0.0f      v_sqrt_f32 9.0f 3.0f      v_sqrt_f64 2.25d 1.5d
    v_frexp_mant_f16 0x4200 0x3a00     v_frexp_mant_f32 3 0.75f     v_frexp_mant_f32 0xff800000 0xff800000
    v_frexp_mant_f64 -6.0d -0.75d
    v_frexp_exp_i32_f32 3 -147    v_frexp_exp_i32_f32 0x7f800000 0     v_frexp_exp_i32_f64 -6.0d 3     v_frexp_exp_i32_f64 0 0
    v_exp_f16 0x4200 0x4800       v_exp_f32 -2.0f 0.25f       v_exp_f32 0xff800000 0
    v_log_f16 0x4800 0x4200       v_log_f32 0.25f -2.0f       v_log_f32 0 0xff800000
    v_sin_f16 0x3400 0x3c00       v_sin_f32 0.75f -1.0f       v_sin_f32 -0.0f -0.0f     v_sin_f32 0.125f 0x3f3504f3
    v_cos_f16 0x3800 0xbc00       v_cos_f32 0.25f 0           v_cos_f32 0xff7fffff 1.0f
} {
    set wide_result [regexp {^v_cvt_f64|^v_(?!cvt|frexp_exp).*f64$} $name]
    set wide_source [string match *f64 $name]
    case "$name [lindex {v0 v[0:1]} $wide_result], [lindex {v2 v[2:3]} $wide_source]" \
        "v0=0x12345678 [lindex {v V} $wide_source]2=$x" \
        "[lindex {v V} $wide_result]0=[expr { [bits_of $result] | [kept_half $name] }]"
}

# The documented division sequence must give the correctly rounded quotient, at the ends of the range too.
foreach {type suffix file registers pairs} {
    f32 f v {v0 v2 v4 v30 v32 v34 v36 v38} {
        1.0 3.0   -7.0 0.1   3e38 0.9   3e38 1e-3   1.0 3e38   2e38 3e38   1e-30 7e12   1e-40 3e-42   1e-44 3.0   3e-38 1e-5
        1e-44 1e38   0.0 -5.0   -5.0 0.0   Inf 2.0   2.0 -Inf   4.2039e-45 2.0   1e10 1e-44
    }
    f64 d V {v[0:1] v[2:3] v[4:5] v[30:31] v[32:33] v[34:35] v[36:37] v[38:39]} {
        1.0 3.0   -7.0 0.1   1.6e308 0.9   1e308 1e-3   1.0 1e308   1e308 1.7e308   1e-300 7e15   1e-310 3e-315   1e-322 3.0
        3e-308 1e-5   1e-320 1e308   0.0 -5.0   -5.0 0.0   Inf 2.0   2.0 -Inf   1.5e-323 2.0   1e100 1e-320
    }
} {
    lassign $registers out n d scaled_d scaled_n r e q
    set code "v_div_scale_$type $scaled_d, vcc, $d, $d, $n; v_div_scale_$type $scaled_n, vcc, $n, $d, $n
        v_rcp_$type $r, $scaled_d; v_fma_$type $e, -$scaled_d, $r, 1.0; v_fma_$type $r, $e, $r, $r
        v_mul_$type $q, $scaled_n, $r; v_fma_$type $e, -$scaled_d, $q, $scaled_n; v_fma_$type $q, $e, $r, $q
        v_fma_$type $e, -$scaled_d, $q, $scaled_n; v_div_fmas_$type $q, $e, $r, $q
        v_div_fixup_$type $out, $q, $d, $n; s_mov_b64 vcc, 0"
    foreach pair [lmap {x y} $pairs { list $x $y }] {
        # A quotient of floats, taken in double precision, rounds to the right float.
        if { $type eq "f32" } {
            binary scan [binary format r2 [string map {Inf 1} $pair]] r2 rounded
            set pair [lmap given $pair float $rounded { expr { abs($given) == Inf ? $given : $float } }]
        }
        lassign $pair x y
        # The lifter knows the whole sequence; a branch makes it execute the steps.
        foreach variant [list $code [string map {v_div_fixup {s_branch 0; v_div_fixup}} $code]] {
            case $variant "${file}2=$x$suffix ${file}4=$y$suffix" "${file}0=[expr { $x / $y }]$suffix vcc=0"
        }
    }
}
case {v_div_fixup_f32 v0, v1, v2, v3} {v2=0 v3=0} v0=0xffc00000
case {v_div_fixup_f32 v0, v1, v2, v3} {v2=1.0f v3=0x7f800001} v0=0x7fc00001
