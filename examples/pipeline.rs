//! Marks what moved between two frames. It runs on the GPU if there is one.
//!
//! `cargo run --release --example pipeline`

use oxpp_core::ops::{Border, Limit, Side, Window};
use oxpp_core::{C1, Image, ImagePipeline, Memory, Point, Rect, Size, Stream, ops};

fn main() -> oxpp_core::Result<()> {
    let (size, memory, stream) = (Size::new(640, 480), Memory::preferred(), Stream::DEFAULT);
    let background = Image::<u8, C1>::new(size, memory)?;
    let mut frame = Image::<u8, C1>::new(size, memory)?;
    let square = Rect { origin: Point { x: 100, y: 100 }, size: Size::new(40, 40) };
    ops::set([200], frame.view_mut().roi(square)?, stream)?;

    let mut plan = ImagePipeline::<u8, C1>::new(size)
        .abs_diff(background.view())
        .threshold(Side::Below, Limit { levels: [25], values: [0] })
        .threshold(Side::Above, Limit { levels: [0], values: [255] })
        .filter_min(Window::centred(Size::new(3, 3))?, Border::Replicate)
        .plan(memory)?;
    plan.run(ops::InPlace, frame.view_mut(), stream)?;

    let moved = frame.view().to_vec(stream)?.iter().filter(|&&pixel| pixel != 0).count();
    println!("{moved} pixels moved, found in {} passes", plan.passes());
    assert_eq!(moved, 38 * 38);
    Ok(())
}
