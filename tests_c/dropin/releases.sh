# Part of run.sh: a program that is built against each kind of NPP's headers, and each way of telling its release.

declare -A conventions=(
    [11.8]="11.8.0, queries fit, step error same, white 254, halved 80"
    [12.2]="12.2.1, queries fit, step error same, white 254, constants last, halved 80"
    [12.4]="12.2.5, queries fit, step error same, white 254, constants last, halved 80"
    [13.0]="13.0.1, queries fit, step error same, white 254, constants first, halved 80"
    [13.4]="13.2.0, queries fit, step error same, white 255, constants last, halved 100"
)
runtime_headers=("$toolkits"/12.4/nvidia/cuda_{runtime,nvcc}/include)
for release in "${!conventions[@]}"; do
    want=${conventions[$release]} major=${release%.*} home=$toolkits/$release/nvidia
    theirs=$(dirname "$(find "$home" -name "libnppc.so.$major")")
    libraries=(-L"$theirs" "-Wl,-rpath-link,$theirs" -l:libnpp{c,icc,if,ig,ist,s}.so.$major)
    "${cc[@]}" -isystem "$theirs/../include" "${runtime_headers[@]/#/-isystem}" "$tests/conventions.c" "${libraries[@]}" -o built$release
    expect "CUDA $release, by the NPP that is shadowed" "$want" env LD_LIBRARY_PATH="$npp:$theirs" ./built$release
    expect "CUDA $release, by the NPP behind a preload" "$want" env LD_LIBRARY_PATH="$theirs" LD_PRELOAD="$prefix/lib/liboxpp.so" OXPP_BACKEND=cpu ./built$release
    expect "CUDA $release, by the variable" "$want" env OXPP_NPP_RELEASE=" '$release.1'" LD_LIBRARY_PATH="$npp" ./built$release

    stating=("${cc[@]}" -DOXPP_NPP_RELEASE=$release -I"$prefix/include" "$tests/conventions.c")
    "${stating[@]}" -L"$prefix/lib" -loxpp -o stated
    expect "CUDA $release, by the macro" "$want" env OXPP_NPP_RELEASE=12.9 LD_LIBRARY_PATH="$prefix/lib" ./stated
    expect "the headers agree with NPP's of CUDA $release" "" python3 "$tests/../../tools/abi.py" --npp-only "$prefix" "$theirs/../include" "${runtime_headers[@]}"
done
for archives in "$prefix/lib/liboxpp.a" "-L$npp -lnppist_static -lnppc_static"; do
    "${cc[@]}" -DOXPP_NPP_RELEASE=12.2 -I"$prefix/include" "$tests/conventions.c" $archives -lpthread -ldl -lrt -lm -o stated
    expect "the macro in a static link" "${conventions[12.2]}" ./stated
done
expect "a macro that names no release" 1 status_of "${cc[@]}" -DOXPP_NPP_RELEASE=12.7 -I"$prefix/include" -fsyntax-only "$tests/conventions.c"
expect "a variable that names no release" "oxpp: OXPP_NPP_RELEASE is ignored" \
    eval 'OXPP_NPP_RELEASE=12.7 on_oxpp ./built13.0 2>&1 | grep -o "oxpp: OXPP_NPP_RELEASE is ignored"'

# An NPP that is installed on this machine would tell the release.
if ! PATH=$PATH:/sbin ldconfig -p | grep -q libnppc && [ ! -e /usr/local/cuda/lib64 ]; then
    runtime=$(find "$toolkits/12.4" -name libcudart.so.12)
    expect "CUDA 12.4, by its runtime" "${conventions[12.4]}" env LD_LIBRARY_PATH="$npp" LD_PRELOAD="$runtime" ./built12.4
    expect "CUDA 11, by its names alone" "${conventions[11.8]}" on_oxpp ./built11.8
    expect "CUDA 12, untold" "12.4.1, queries refused, step error same, white 254, constants refused, halved 80" eval 'on_oxpp ./built12.2 2>told'
    expect "the refusal names the setting" 1 grep -c "Set OXPP_NPP_RELEASE" told
    expect "CUDA 13, untold" "13.0.1, queries fit, step error same, white 254, constants refused, halved 80" eval 'on_oxpp ./built13.0 2>told'
else
    echo "skipped: releases that cannot be told, because this machine has an NPP"
fi
