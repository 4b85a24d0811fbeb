//! The calls of interfaces.cpp, through Rust.

use std::time::{Duration, Instant};

use oxpp_core::{C3, Image, Memory, OwnedStream, Result, Size, Stream, cpu, ops};

/// The least microseconds for a call, over batches that each end with a wait for the stream.
fn least_time(stream: Stream, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    const BATCHES: u32 = 21;
    const CALLS: u32 = 50;
    let mut least = Duration::MAX;
    for _ in 0..BATCHES {
        let start = Instant::now();
        (0..CALLS).try_for_each(|_| call())?;
        stream.synchronize()?;
        least = least.min(start.elapsed());
    }
    Ok(least.as_secs_f64() * 1e6 / f64::from(CALLS))
}

fn main() -> Result<()> {
    let (owned, memory) = (OwnedStream::new()?, Memory::preferred());
    let stream = owned.stream();
    cpu::set_num_threads(1);
    for size in [Size::new(224, 224), Size::new(1920, 1080)] {
        let frame = Image::<u8, C3>::from_slice(&vec![100; size.width * size.height * 3], size, memory)?;
        let smaller = || Image::new(Size::new(size.width * 3 / 5, size.height * 3 / 5), memory);
        let (mut small, mut smooth, mut sum) = (smaller()?, smaller()?, smaller()?);
        let mut step = |step| match step {
            0 => ops::resize(ops::Pairs::new(frame.view(), small.view_mut())?, Default::default(), stream),
            1 => ops::filter_box(small.view(), smooth.view_mut(), Default::default(), stream),
            _ => ops::add(small.view(), smooth.view(), sum.view_mut(), Default::default(), stream),
        };
        print!("Rust\t{size}");
        for steps in [0..1, 1..2, 2..3, 0..3] {
            print!("\t{:.2}", least_time(stream, || steps.clone().try_for_each(&mut step))?);
        }
        println!();
    }
    Ok(())
}
