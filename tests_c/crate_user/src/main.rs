//! A user's program, on whichever copy of `oxpp-core` its manifest names.

use oxpp_core::ops::{self, BoxSettings};
use oxpp_core::{C1, Image, Memory, Result, Size, Stream};

fn main() -> Result<()> {
    let (size, memory) = (Size::new(4, 1), Memory::preferred());
    let (src, mut dst) = (Image::<u8, C1>::from_slice(&[0, 90, 0, 30], size, memory)?, Image::new(size, memory)?);
    ops::filter_box(src.view(), dst.view_mut(), BoxSettings::default(), Stream::DEFAULT)?;
    assert_eq!(dst.view().to_vec(Stream::DEFAULT)?, [30, 30, 40, 20]);
    Ok(())
}
