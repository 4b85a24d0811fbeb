//! Running an operator that may leave its second image out.

use oxpp_base::{AnySource, AnyViewMut, Result, Stream};
use oxpp_loops::map::MapOperation;

use crate::operand::source;

/// Unless the results depend on the second image, that is only checked, and the first is read in its place.
pub(super) fn run_on_pair(
    map: MapOperation,
    [a, b]: [AnySource<'_>; 2],
    reads_second: bool,
    dst: AnyViewMut<'_>,
    stream: Stream,
) -> Result<()> {
    let (first, second) = (source(a, &dst)?, source(b, &dst)?);
    if !reads_second {
        map.check(&[first, second], &dst)?;
    }
    map.run(&[first, if reads_second { second } else { first }], dst, stream)
}
