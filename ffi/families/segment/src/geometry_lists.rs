//! NPP's ordered lists of contour pixels, and their interpolation.
//!
//! A label's list has each pixel of its outline once, where its contours first pass it. Either device finds the contours.
//! The records are then made on the host, which gets them anyway.

use std::ffi::c_int;
use std::ops::Range;
use std::slice;

use oxpp_base::os::memory::{self, Gather};
use oxpp_base::{AnyView, AnyViewMut, C2, Error, Location, PixelType, Plane, Size, Stream, Temporaries, copy};
use oxpp_ffi_arguments::*;
use oxpp_segment::lists::{copy_list, download};
use oxpp_segment::{
    ContourPoint, ContourRegions, Contours, DirectionImage, Directions, FindContoursSettings, find_contours_any,
};

use crate::region_info::{OptionalList, check_can_wait, record_rows};

type Record = NppiContourPixelGeometryInfo;

/// The labels whose lists a call takes, and where those lie.
pub struct ListRange {
    label_count: usize,
    labels: Range<usize>,
    /// Each one's first record, and the end of the last.
    offsets: Vec<u32>,
}

impl ListRange {
    /// # Safety
    /// `offsets` must be null, the GPU's, or lead to one more than `label_count`.
    pub unsafe fn new(
        offsets: Named<*mut u32>,
        total: u32,
        label_count: u32,
        first: u32,
        end: Named<u32>,
    ) -> Outcome<Self> {
        check_host_output(offsets)?;
        let is_outside = end.value <= first || end.value > label_count;
        end.refuse_if(is_outside, NPP_BAD_ARGUMENT_ERROR, "it must be above the first, and at most nMaxMarkerLabelID")?;
        // SAFETY: the host can read that many.
        let from_first = unsafe { &slice::from_raw_parts(offsets.value, label_count as usize + 1)[first as usize..] };
        let is_wrong = !from_first.is_sorted() || from_first.last() > Some(&total);
        offsets.refuse_if(
            is_wrong,
            NPP_BAD_ARGUMENT_ERROR,
            "they must ascend, to at most nTotalImagePixelContourCount",
        )?;
        let offsets = memory::catching(|| Ok(from_first[..=(end.value - first) as usize].iter().copied().gather()))?;
        Ok(Self { label_count: label_count as usize, labels: first as usize..end.value as usize, offsets })
    }

    /// Each label, with the records that it has room for.
    fn lists(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.labels.clone().zip(self.offsets.windows(2).map(|ends| ends[0] as usize..ends[1] as usize))
    }

    fn records(&self) -> Range<usize> {
        self.offsets[0] as usize..self.offsets[self.labels.len()] as usize
    }
}

/// An image in host memory, whichever device runs the call.
pub fn optional_host_image(data: Named<*mut u8>, step: Named<c_int>, size: Size) -> Outcome<Option<Plane>> {
    if data.value.is_null() {
        return Ok(None);
    }
    check_host_output(data)?;
    let plane = Plane::new(data.value, step.value as isize, size, std::alloc::Layout::new::<u8>(), Location::Host);
    plane.and_then(Plane::with_separate_rows).map(Some).map_err(|error| blame(data.name, step.name, error))
}

/// What the generation of lists writes. The first of each pair is where the images are, and the second in host memory.
pub struct GeometryOutputs {
    pub info: (Named<*mut NppiCompressedMarkerLabelsInfo>, OptionalList<NppiCompressedMarkerLabelsInfo>),
    pub records: (Named<*mut Record>, Named<*mut Record>),
    pub picture: Option<Plane>,
    pub found: [OptionalList<u32>; 2],
    pub segments: [OptionalList<NppiContourBlockSegment>; 2],
}

/// A bit for each pixel.
struct PixelSet {
    width: usize,
    words: Vec<u64>,
}

impl PixelSet {
    fn new(size: Size) -> Self {
        Self { width: size.width, words: memory::filled(0, (size.width * size.height).div_ceil(64)) }
    }

    /// False if it was there.
    fn insert(&mut self, point: ContourPoint) -> bool {
        let index = point.y as usize * self.width + point.x as usize;
        let word = &mut self.words[index / 64];
        std::mem::replace(word, *word | 1 << (index % 64)) >> (index % 64) & 1 == 0
    }
}

/// The pixels of the image's edge that are on no outline. Contours pass them, but lists leave them out.
struct BareEdge {
    size: Size,
    /// For the top, bottom, left and right, each pixel's directions.
    sides: [Vec<Directions>; 4],
}

impl BareEdge {
    /// # Safety
    /// The records must be readable, and there must be some.
    unsafe fn of(directions: &DirectionImage, size: Size, stream: Stream) -> oxpp_base::Result<Self> {
        let (whole, record, row_bytes) =
            (directions.plane(), directions.record_bytes() as isize, size_of::<Directions>());
        let (row, column) =
            (Plane { row_bytes, step: record, height: size.width, ..whole }, Plane { row_bytes, ..whole });
        let (bottom, right) = (
            Plane { data: whole.row(size.height - 1), ..row },
            column.translated((size.width as isize - 1) * record, 0),
        );
        let mut sides = [row, bottom, column, right].map(|side| memory::filled(Directions::default(), side.height));
        for (from, side) in [row, bottom, column, right].into_iter().zip(&mut sides) {
            let to =
                Plane { data: side.as_mut_ptr().cast(), step: row_bytes as isize, location: Location::Host, ..from };
            // SAFETY: the side's records are readable, and its vector has room for their starts.
            unsafe { copy(from, to, stream) }?;
        }
        Ok(Self { size, sides })
    }

    fn has(&self, point: ContourPoint) -> bool {
        let (x, y) = (point.x as usize, point.y as usize);
        let (side, along) = match (x, y) {
            (_, 0) => (0, x),
            _ if y == self.size.height - 1 => (1, x),
            (0, _) => (2, y),
            _ if x == self.size.width - 1 => (3, y),
            _ => return false,
        };
        self.sides[side][along].on_outline == 0
    }
}

/// The places of the range's records, and how many each label has.
fn ordered_points(
    mut found: Contours,
    edge: &BareEdge,
    range: &ListRange,
    clockwise: bool,
) -> (Vec<ContourPoint>, Vec<u32>) {
    let (mut listed, mut counts) = (PixelSet::new(edge.size), memory::filled(0, range.label_count));
    let mut points = memory::filled(ContourPoint { x: -1, y: -1 }, range.records().len());
    for contour in found.contours.iter().filter(|contour| range.labels.contains(&(contour.label as usize))) {
        let (label, chain) =
            (contour.label as usize, &mut found.points[contour.first as usize..][..contour.count as usize]);
        if clockwise {
            chain[1..].reverse();
        }
        // One that the edge cuts open starts at an end.
        let last_gap = chain.iter().rposition(|&point| edge.has(point)).map_or(0, |gap| gap + 1);
        chain.rotate_left(last_gap);
        let [start, end] = [0, 1].map(|i| (range.offsets[label - range.labels.start + i] - range.offsets[0]) as usize);
        let new = chain.iter().filter(|&&point| !edge.has(point) && listed.insert(point));
        for (place, &point) in points[start + counts[label] as usize..end].iter_mut().zip(new) {
            (*place, counts[label]) = (point, counts[label] + 1);
        }
    }
    (points, counts)
}

/// Record `i` of a list. The first has the region's box in place of its neighbours.
fn record(list: &[ContourPoint], i: usize, clockwise: bool, NppiRect { x, y, width, height }: NppiRect) -> Record {
    let (last, at) = (list.len() - 1, |i: usize| NppiPoint { x: list[i].x, y: list[i].y });
    let (previous, next) = (if i == 0 { last } else { i - 1 }, if i == last { 0 } else { i + 1 });
    let [own, opposite] = [i, if i == 0 { 0 } else { list.len() - i }].map(|index| index as i32);
    Record {
        oContourOrderedGeometryLocation: at(i),
        oContourPrevPixelLocation: if i == 0 { NppiPoint { x, y } } else { at(previous) },
        oContourCenterPixelLocation: at(i),
        oContourNextPixelLocation: if i == 0 { NppiPoint { x: width, y: height } } else { at(next) },
        nOrderIndex: if clockwise { opposite } else { own },
        nReverseOrderIndex: if clockwise { own } else { opposite },
        nFirstIndex: 0,
        nLastIndex: last as u32,
        nNextContourPixelIndex: next as u32,
        nPrevContourPixelIndex: previous as u32,
        nPixelAlreadyUsed: 1,
        nAlreadyLinked: 1,
        nAlreadyOutput: 1,
        nContourInteriorDirection: 0,
    }
}

/// # Safety
/// Each list must have the room that the header gives it.
pub unsafe fn generate_geometry_lists(
    call: &mut Call,
    words: AnyView<'_>,
    range: &ListRange,
    outputs: GeometryOutputs,
    clockwise: bool,
    stream: Stream,
) -> Outcome {
    let GeometryOutputs { info: (info, host_info), records: (records, host_records), picture, found, segments } =
        outputs;
    let (directions, wanted) = (DirectionImage::new(words)?, range.records());
    let size = directions.size();
    // SAFETY: the view vouches for the directions, and the caller for the lists. The range lies within those.
    unsafe {
        record_rows(call, info, range.label_count)?;
        record_rows(call, records, wanted.end)?;
        check_host_output(host_records)?;
        if size.is_empty() {
            return Ok(());
        }
        check_can_wait(&directions.plane(), stream)?;
        Ok(memory::catching(|| {
            let settings = FindContoursSettings {
                regions: ContourRegions::LabelsWithZero,
                inner_corners: true,
                ..Default::default()
            };
            let contours =
                find_contours_any(directions.labels(&mut Temporaries::new(stream), stream)?, settings, stream)?;
            let (points, counts) =
                ordered_points(contours, &BareEdge::of(&directions, size, stream)?, range, clockwise);
            let mut regions = download(info.value, range.label_count, stream)?;
            let segment = |(label, room): (usize, Range<usize>)| NppiContourBlockSegment {
                nMarkerLabelID: label as u32,
                nContourPixelCount: counts[label],
                nContourStartingPixelOffset: room.start as u32,
                nSegmentNum: 0,
            };
            let all_segments = range.lists().map(segment).gather();

            for y in picture.iter().flat_map(|picture| (0..size.height).map(|y| picture.row(y))) {
                y.write_bytes(u8::MAX, size.width);
            }
            for (label, room) in range.lists() {
                let (region, list) =
                    (&mut regions[label], &points[room.start - wanted.start..][..counts[label] as usize]);
                region.nContourPixelsFound = counts[label];
                for (i, point) in list.iter().enumerate() {
                    host_records.value.add(room.start + i).write(record(
                        list,
                        i,
                        clockwise,
                        region.oMarkerLabelBoundingBox,
                    ));
                    picture.inspect(|picture| picture.row(point.y as usize).add(point.x as usize).write(0));
                }
            }
            let written = copy_list(
                host_records.value.add(wanted.start),
                records.value.wrapping_add(wanted.start),
                wanted.len(),
                stream,
            )
            .and_then(|()| copy_list(regions.as_ptr(), info.value, regions.len(), stream))
            .and_then(|()| host_info.write(&regions, stream))
            .and_then(|()| found.iter().try_for_each(|list| list.write(&counts, stream)))
            .and_then(|()| segments.iter().try_for_each(|list| list.write(&all_segments, stream)));
            written.and(stream.synchronize())
        })?)
    }
}

/// The lists of an interpolation.
pub struct InterpolatedLists<Point> {
    /// Where the images are.
    pub records: Named<*mut Record>,
    /// The same.
    pub points: Named<*mut Point>,
    /// In host memory.
    pub found: Named<*mut u32>,
}

/// # Safety
/// Each list must have the room that the header gives it.
pub unsafe fn interpolate_contours<Point>(
    call: &mut Call,
    [outlines, words]: [AnyView<'_>; 2],
    dst: AnyViewMut<'_>,
    lists: InterpolatedLists<Point>,
    range: &ListRange,
    stream: Stream,
) -> Outcome {
    let (pixel, end, mut temporaries) = (dst.pixel(), range.records().end, Temporaries::new(stream));
    check_host_output(lists.found)?;
    // SAFETY: the views vouch for the images, and the caller for the lists. Each part lies within the range, and each source
    // is apart from the outputs.
    unsafe {
        let (records, points) = (
            record_rows(call, lists.records, end)?.plane(),
            record_rows(call, lists.points, end)?.cast(pixel).map_err(|error| lists.points.blame(error))?.plane(),
        );
        let found = slice::from_raw_parts(lists.found.value, range.label_count);
        let is_too_long = range.lists().any(|(label, room)| found[label] as usize > room.len());
        lists.found.refuse_if(is_too_long, NPP_BAD_ARGUMENT_ERROR, "a list is longer than its offsets allow")?;
        // Full lists lie side by side, and are taken together.
        let mut parts: Vec<Range<usize>> = Vec::new();
        memory::catching(|| {
            for (label, room) in range.lists() {
                match parts.last_mut() {
                    Some(part) if part.end == room.start => part.end += found[label] as usize,
                    _ => memory::push(&mut parts, room.start..room.start + found[label] as usize),
                }
            }
            Ok::<_, Error>(())
        })?;

        let mut sources = [outlines.plane(), words.plane(), Plane { row_bytes: size_of::<NppiPoint>(), ..records }];
        sources.iter_mut().try_for_each(|source| temporaries.detach(source, [&dst.plane(), &points]))?;
        let (outlines, places) = (Some(AnyView::from_plane(sources[0], outlines.pixel())), sources[2]);
        let directions = DirectionImage::new(AnyView::from_plane(sources[1], words.pixel()))?;
        directions.interpolate(outlines, dst, stream)?;
        for part in parts {
            let rows = |plane: Plane| plane.part(0..plane.row_bytes, part.clone(), 1);
            let places = AnyView::from_plane(rows(places), PixelType::of::<i32, C2>());
            directions.interpolate_list(outlines, places, AnyViewMut::from_plane(rows(points), pixel), stream)?;
        }
    }
    Ok(())
}
