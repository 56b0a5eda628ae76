# Moves between lanes.  v21 holds the lane's number, and v1 is 100 more.

set hundreds {v1={100 + $lane}}
case {v_readlane_b32 s0, v1, 63; v_readlane_b32 s1, v1, s2} "$hundreds s2=69" {s0=163 s1=105}
cases {v_readfirstlane_b32 s0, v1} "$hundreds exec=0x300000000" s0=132 "$hundreds exec=0" s0=100
case {v_writelane_b32 v1, s0, 7; v_writelane_b32 v1, 1, s2} "$hundreds s0=5 s2=73" \
    {v1:={$lane == 7 ? 5 : $lane == 9 ? 1 : 100 + $lane}}

set all "$hundreds v0=7 exec=-1"
case {v_lshlrev_b32 v30, 2, v21; ds_bpermute_b32 v0, v30, v1 offset:8} $all \
    [expr { $generation < 10 ? {v0={100 + ($lane + 2) % 64}} : {v0={100 + ($lane & 32) + ($lane + 2) % 32}} }]
case {ds_bpermute_b32 v0, v2, v1} "$hundreds v2={4 * \$lane + 4} exec=7" {v0={$lane == 2 ? 0 : 101 + $lane}}
case {ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,3,2,1,0)} $all {v0={100 + ($lane ^ 3)}}
case {ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)} $all {v0={100 + ($lane ^ 16)}}
case {ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,5)} $all {v0={100 + ($lane & 56 | 5)}}

foreach {control source} {
    quad_perm:[1,0,3,3]          {$lane % 4 < 2 ? $lane ^ 1 : $lane | 3}
    row_shl:3                    {$lane % 16 < 13 ? $lane + 3 : -93}
    row_shr:2                    {$lane % 16 >= 2 ? $lane - 2 : -93}
    {row_shr:1 bound_ctrl:1}     {$lane % 16 >= 1 ? $lane - 1 : -100}
    {row_shr:4 bank_mask:0xa}    {$lane & 4 ? $lane - 4 : -93}
    row_ror:5                    {$lane & 48 | $lane - 5 & 15}
    wave_shl:1                   {$lane < 63 ? $lane + 1 : -93}
    wave_rol:1                   {($lane + 1) % 64}
    wave_shr:1                   {$lane > 0 ? $lane - 1 : -93}
    wave_ror:1                   {($lane - 1) % 64}
    row_mirror                   {$lane & 48 | 15 - $lane % 16}
    row_half_mirror              {$lane & 56 | 7 - $lane % 8}
    {row_bcast:15 row_mask:0xa}  {$lane & 16 ? ($lane & 48) - 1 : -93}
    {row_bcast:31 row_mask:0xc}  {$lane >= 32 ? 31 : -93}
} {
    if { $generation >= 10 && [regexp {wave|bcast} $control] } continue
    case "v_mov_b32_dpp v0, v1 $control" $all "v0={100 + ($source)}"
}
# An inactive lane is no source, and a register may be both source and destination.
case {v_mov_b32_dpp v0, v1 row_shr:1} "$hundreds v0=7 exec=0xd" {v0={$lane == 3 ? 102 : 7}}
case {v_or_b32_dpp v1, v1, v1 row_ror:1} $all {v1={100 + $lane | 100 + ($lane & 48 | $lane - 1 & 15)}}
case {v_add_f32_dpp v0, -v1, |v2| row_mirror} {v1=1.0f v2=-3.0f exec=-1} v0=2.0f
