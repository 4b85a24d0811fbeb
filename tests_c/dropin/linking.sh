# Part of run.sh: swapping, relinking and recompiling. It leaves CUDA 13's options in `headers` and `nvidia`.

for major in 12 13; do
    includes=("${wheels[$major]}"/*/include) folders=("${wheels[$major]}"/*/lib) libraries=("${names[@]/#/-l:lib}")
    headers=("${includes[@]/#/-isystem}")
    nvidia=("${folders[@]/#/-L}" "${folders[@]/#/-Wl,-rpath-link,}" "${libraries[@]/%/.so.$major}" "-l:libcudart.so.$major")
    if [ $major = 12 ]; then form=-DOLDER suffix=; else form=-UOLDER suffix=_Ctx; fi

    expect "the headers agree with CUDA $major's" "" python3 "$tests/../../tools/abi.py" "$prefix" "${includes[@]}"
    for binding in lazy now; do
        "${cc[@]}" "${headers[@]}" $form -DLACKING "$tests/program.c" "${nvidia[@]}" -Wl,-z,$binding -o swapped$major
        expect "swap under NPP $major, -z $binding" "$(lacking nppsInitializeRectangle_8u$suffix)" on_oxpp ./swapped$major
    done
    for library in "${names[@]}" cudart; do
        expect "lib$library.so.$major has NVIDIA's names" "" comm -23 <(exports "${wheels[$major]}"/*/lib/lib$library.so.$major) \
            <(exports $(find "$npp" "$cudart" -maxdepth 1 -name lib$library.so.$major))
    done
    "${cxx[@]}" "${headers[@]}" -DCUDA_API_PER_THREAD_DEFAULT_STREAM "$tests/runtime.cpp" "${nvidia[@]}" -o runtime
    expect "the runtime under CUDA $major's headers" right on_oxpp ./runtime
    "${cc[@]}" "${headers[@]}" "$tests/loader.c" -ldl -o loader
    expect "dlopen of NPP $major" right on_oxpp ./loader libnppial.so.$major
    "${cc[@]}" "${headers[@]}" -fPIC "$tests/mixed.c" -L"$prefix/lib" -loxpp "${nvidia[@]}" -ldl -o mixed
    expect "liboxpp ahead of NPP $major" right env LD_LIBRARY_PATH="$prefix/lib$(printf ':%s' "${folders[@]}")" ./mixed
    "${cc[@]}" "${headers[@]}" -fPIC "$tests/mixed.c" "${nvidia[@]}" -ldl -o mixed
    expect "liboxpp preloaded over NPP $major" right \
        env LD_PRELOAD="$prefix/lib/liboxpp.so" LD_LIBRARY_PATH="$(IFS=:; echo "${folders[*]}")" ./mixed
done

relink=(-DLACKING "${headers[@]}" "$tests/program.c" -L"$npp" -L"$cudart" -lcudart)
"${cc[@]}" "${relink[@]}" "${names[@]/#/-l}" -o relinked
expect "relink" "$(lacking nppsInitializeRectangle_8u_Ctx)" on_oxpp ./relinked
for package in nppi nppi-12.4; do
    "${cc[@]}" -I"$cudart/include" "$tests/program.c" $(PKG_CONFIG_PATH=$npp/pkgconfig pkg-config --cflags --libs $package npps) \
        -L"$cudart" -lcudart -o relinked
    expect "relink by pkg-config's $package" right on_oxpp ./relinked
done
static=("${names[@]/%/_static}")
"${cc[@]}" "${relink[@]}" "${static[@]/#/-l}" -lpthread -ldl -lrt -lm -o static
expect "relink statically" "$(lacking nppsInitializeRectangle_8u_Ctx)" env LD_LIBRARY_PATH="$cudart" ./static
# rustc copies an archive's members into a library crate, and the program has a standard library of its own.
rustc --edition 2021 --crate-type rlib --crate-name bindings -L "$npp" "${static[@]/#/-lstatic=}" - </dev/null
rustc --edition 2024 -D warnings --extern bindings=libbindings.rlib "$tests/bundled.rs"
expect "Rust bundles the static names" "$(lacking nppsInitializeRectangle_8u)" ./bundled
expect "they show only the C interface" "" eval 'nm -g --defined-only "$npp"/libnppc_static.a | grep -Ev "^$|:$| (npp|oxpp)" || true'

ours=(-I"$prefix/include" -L"$prefix/lib" -loxpp -L"$cudart" -lcudart "-Wl,-rpath,$prefix/lib:$cudart")
for runtime_headers in "-I$cudart/include" "${headers[*]}"; do
    for form in -UOLDER -DOLDER; do
        "${cc[@]}" $runtime_headers $form "$tests/program.c" "${ours[@]}" -o recompiled
        expect "recompile as C, $form" right ./recompiled
        "${cxx[@]}" $runtime_headers $form "$tests/program.c" "${ours[@]}" -o recompiled
        expect "recompile as C++, $form" right ./recompiled
    done
done
"${cxx[@]}" -I"$cudart/include" "$tests/runtime.cpp" "${ours[@]}" -o runtime
expect "the runtime under its own headers" right ./runtime

if [ -n "$nvcc" ]; then
    by_nvcc=("$nvcc" -x cu -cudart none -I"$prefix/include" -L"$prefix/lib" -loxpp -L"$cudart" -lcudart -L"$(dirname "$nvcc")/../lib")
    "${by_nvcc[@]}" -DOLDER "$tests/program.c" -o by_nvcc
    expect "recompile with nvcc" right env LD_LIBRARY_PATH="$prefix/lib:$cudart" ./by_nvcc
    "${by_nvcc[@]}" "$tests/runtime.cpp" -o by_nvcc
    expect "a kernel's launch is refused" 1 eval 'LD_LIBRARY_PATH=$prefix/lib:$cudart ./by_nvcc 2>&1 | grep -c "LaunchKernel: this needs a GPU"'
fi

expect "the log" $'oxpp: nppiRGBToGray_8u_C3C1R_Ctx on the CPU: status 0\noxpp: nppiNot_8u_C1IR_Ctx on the host: status -8: pSrcDst: the pointer is null' \
    eval 'OXPP_LOG=1 ./recompiled 2>&1 | grep -E "Gray|Not"'
