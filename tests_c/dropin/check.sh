# Part of run.sh: oxpp-check.

check=$prefix/bin/oxpp-check
"${cc[@]}" "${headers[@]}" -DLACKING -c "$tests/program.c"
"${cc[@]}" "${headers[@]}" -DLACKING -flto -c "$tests/program.c" -o lto.o
strip program.o -o stripped.o
printf 'BC\xc0\xde' >bitcode.o
ar rcS program.a stripped.o program.o
ar rcS stripped.a stripped.o
ar rcS bitcode.a program.o bitcode.o
head -c 3000 swapped13 >cut_short

readable=(swapped13 program.o program.a)
# Clang writes bitcode instead.
if [ "$(head -c 2 lto.o)" != BC ]; then readable+=(lto.o); fi
for file in "${readable[@]}"; do
    expect "oxpp-check on $file" "$file: oxpp serves 10 of 11 NPP imports"$'\n  MISSING nppsInitializeRectangle_8u_Ctx' \
        eval '{ "$check" $file || true; } | grep -E "serves|MISSING"'
done
expect "oxpp-check's statuses" "0 1 2 2 2 2 2 2" \
    echo $(for file in recompiled swapped12 cut_short absent "$tests/run.sh" stripped.a bitcode.o bitcode.a; do status_of "$check" "$file"; done)

# What oxpp-check says of the release, for an object that imports those names.
on_release() {
    printf '.quad %s\n' "$@" | "${cc[@]}" -x assembler -c - -o imports.o
    "$check" imports.o | sed '/serve/d'
}
alike=(nppiNot_8u_C1IR_Ctx nppiMalloc_8u_C1 nppiYUVToRGB_8u_C3R_Ctx nppiResizeSqrPixel_8u_C1R_Ctx)
expect "oxpp-check on calls that all releases share" "" on_release "${alike[@]}"
expect "oxpp-check on calls that depend on the release" "\
  These depend on NPP's release. OXPP_NPP_RELEASE names it by its CUDA version, such as 12.8.
    nppiColorTwist32f_8u_C3R_Ctx: it rounds or truncates
    nppiHistogramEvenGetBufferSize_8u_C1R_Ctx: it writes an int or a size_t
    nppiMeanGetBufferHostSize_8u_C1R: it writes an int or a size_t
    nppiNV12ToRGB_8u_ColorTwist32f_P2C3R_Ctx: it adds the last column before or after the matrix
    nppiNV12ToRGB_8u_P2C3R_Ctx: it rounds or truncates
    nppiResize_8u_C1R_Ctx: where it samples
    nppsMalloc_8u: it takes an int or a size_t" \
    on_release "${alike[@]}" nppiColorTwist32f_8u_C3R_Ctx nppiHistogramEvenGetBufferSize_8u_C1R_Ctx nppiMeanGetBufferHostSize_8u_C1R \
    nppiNV12ToRGB_8u_{ColorTwist32f_,}P2C3R_Ctx nppiResize_8u_C1R_Ctx nppsMalloc_8u
