# Part of run.sh: the names that the libraries have, and where they can be loaded from.

expect "dlopen of NPP 11" right on_oxpp ./loader libnppial.so.11
"${cc[@]}" -I"$prefix/include" -I"$cudart/include" -DCUDART_VERSION=11080 -DOLDER "$tests/program.c" \
    -L"$npp" -L"$cudart" "${libraries[@]/%/.so.11}" -l:libcudart.so.11.0 -o on11
expect "a program on CUDA 11's names" right on_oxpp ./on11

# Names that the wheels of this test do not have.
for symbol in nppiWorkspaceCreate@@libnppc.so.13 cudaGreenCtxCreate@@libcudart.so.13 cudaBindTexture@@libcudart.so.11.0; do
    expect "$symbol resolves" $symbol grep -x $symbol <(exports "$npp"/libnppc.so.13 "$cudart"/libcudart.so.*)
done
for major in 11 12 13; do
    expect "other releases' names under .so.$major" "" comm -23 \
        <(awk "NR > 1 { print \$1 \"@@lib\" \$2 \".so.$major\" }" "$tests/../../dropin/npp/other-names.tsv" | sort) \
        <(exports "$npp"/*.so.$major)
done

mkdir -p elsewhere/of/links elsewhere/of/copies
ln -s "$npp"/*.so.* elsewhere/of/links
expect "swap through links" "$(lacking nppsInitializeRectangle_8u_Ctx)" env LD_LIBRARY_PATH="elsewhere/of/links:$cudart" ./swapped13
expect "dlopen through a link" right env LD_LIBRARY_PATH=elsewhere/of/links ./loader libnppial.so.12

cp "$npp"/libnppial.so.13 elsewhere/of/copies
expect "a copy beside liboxpp's folder" right env LD_LIBRARY_PATH="elsewhere/of/copies:$prefix/lib" ./loader libnppial.so.13
expect "a copy without it" $'oxpp: nppiNot_8u_C1IR_Ctx: liboxpp.so cannot be loaded: add its folder to LD_LIBRARY_PATH\n127' \
    eval 'LD_LIBRARY_PATH=elsewhere/of/copies ./loader libnppial.so.13 || echo $?'
