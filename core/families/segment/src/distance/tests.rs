use oxpp_base::numeric::Scalar;
use oxpp_base::{Image, Rect};
use oxpp_testing::*;

use super::*;

on_each_device!(nearest_sites, vast_images, ranges_of_values, outlines_of_whole_pixels, a_slanted_outline, refusals);

/// The square, the column and the row of each pixel's nearest site, by trying them all.
fn nearest(is_site: &[bool], size: Size) -> Vec<Option<(i64, i64, i64)>> {
    let place = |index: usize| ((index % size.width) as i64, (index / size.width) as i64);
    let sites: Vec<_> = (0..is_site.len()).filter(|&index| is_site[index]).map(place).collect();
    let from = |(x, y): (i64, i64)| sites.iter().map(|&(u, v)| ((u - x).pow(2) + (v - y).pow(2), u, -v)).min();
    (0..is_site.len()).map(|index| from(place(index)).map(|(square, u, v)| (square, u, -v))).collect()
}

fn roots(nearest: &[Option<(i64, i64, i64)>]) -> Vec<f64> {
    nearest.iter().map(|site| site.map_or(f64::INFINITY, |site| (site.0 as f64).sqrt())).collect()
}

fn scattered(size: Size, sites: usize) -> Vec<bool> {
    let mut is_site = vec![false; size.width * size.height];
    for index in 0..sites {
        is_site[random(sites as u64, index) as usize % (size.width * size.height)] = true;
    }
    is_site
}

fn bytes(is_site: &[bool], size: Size, memory: Memory) -> Image<u8, C1> {
    upload(&is_site.iter().map(|&is_site| u8::from(!is_site)).collect::<Vec<_>>(), size, memory)
}

fn distances<T: HasSites, D: Distance>(src: &Image<T, C1>, settings: DistanceSettings) -> Vec<D> {
    let mut dst = Image::new(src.size(), src.memory()).unwrap();
    distance_transform(src.view(), dst.view_mut().into(), Scratch::NONE, settings, STREAM).unwrap();
    dst.view().to_vec(STREAM).unwrap()
}

fn signed(src: &Image<f32, C1>, settings: SignedDistanceSettings) -> Vec<f32> {
    let mut dst = Image::new(src.size(), src.memory()).unwrap();
    signed_distance_transform(src.view(), dst.view_mut().into(), Scratch::NONE, settings, STREAM).unwrap();
    dst.view().to_vec(STREAM).unwrap()
}

fn check_distances(src: &Image<u8, C1>, want: &[f64]) {
    let (settings, context) = (DistanceSettings::DEFAULT, |_| src.size().to_string());
    assert_same(&distances(src, settings), want, context);
    assert_same(&distances(src, settings), &want.iter().map(|&root| root as f32).collect::<Vec<_>>(), context);
    assert_same(&distances(src, settings), &want.iter().map(|&root| root as u16).collect::<Vec<_>>(), context);
}

fn nearest_sites(memory: Memory) {
    let sizes = [(1, 1), (1, 67), (67, 1), (32, 32), (33, 65), (600, 131), (5000, 3), (3, 5000)];
    for size in sizes.map(|(width, height)| Size::new(width, height)) {
        for is_site in [0, 1, 7, 400].map(|sites| scattered(size, sites)) {
            let (src, want) = (bytes(&is_site, size, memory), nearest(&is_site, size));
            let places: Vec<_> =
                want.iter().flat_map(|site| site.map_or([-1; 2], |(_, x, y)| [x as i16, y as i16])).collect();
            let own = (0..size.height).flat_map(|y| (0..size.width).flat_map(move |x| [x as i16, y as i16]));
            let offsets: Vec<_> =
                own.zip(&places).map(|(own, &site)| if site < 0 { i16::MIN } else { own - site }).collect();
            for_each_setting(memory, || {
                check_distances(&src, &roots(&want));
                let [mut to_sites, mut to_offsets] = [(); 2].map(|()| Image::new(size, memory).unwrap());
                let (sites, ways) = (Some(to_sites.view_mut()), Some(to_offsets.view_mut()));
                let dst = DistanceOutputs::<f32> { distances: None, sites, offsets: ways };
                distance_transform(src.view(), dst, Scratch::NONE, DistanceSettings::DEFAULT, STREAM).unwrap();
                assert_same(&to_sites.view().to_vec(STREAM).unwrap(), &places, |_| format!("sites of {size}"));
                assert_same(&to_offsets.view().to_vec(STREAM).unwrap(), &offsets, |_| format!("offsets of {size}"));
            });
        }
    }
}

/// On either side of the size from which squares take 64 bits, and beyond what a `u16` holds.
fn vast_images(memory: Memory) {
    for size in [(32703, 2), (32705, 2), (2, 32767), (2, 32768), (90000, 3), (1, 90000)].map(|(x, y)| Size::new(x, y)) {
        let corner = (0..size.width * size.height).map(|index| index == 0).collect();
        for is_site in [scattered(size, 0), corner, scattered(size, 30)] {
            let (src, want) = (bytes(&is_site, size, memory), roots(&nearest(&is_site, size)));
            for_each_setting(memory, || check_distances(&src, &want));
        }
    }
}

fn ranges_of_values(memory: Memory) {
    fn check<T: HasSites + Scalar>(values: &[T], memory: Memory) {
        let size = Size::new(values.len(), 1);
        let src = upload(values, size, memory);
        for (least, greatest) in
            [(-1.5, 2.5), (0.1, 0.1), (0.2, 0.9), (-1e300, -2.0), (100.0, f64::INFINITY), (1e6, 2e6)]
        {
            let is_site: Vec<_> =
                values.iter().map(|value| (least..=greatest).contains(&value.cast::<f64>())).collect();
            let got = distances(&src, DistanceSettings { least, greatest, antialiases: false });
            assert_same(&got, &roots(&nearest(&is_site, size)), |_| format!("{values:?} from {least} to {greatest}"));
        }
    }
    check(&[3_u8, 0, 1, 255, 2, 99], memory);
    check(&[3_i8, -128, -1, -2, 127, 2], memory);
    check(&[65535_u16, 3, 2, 0, 100], memory);
    check(&[-32768_i16, 3, -1, 32767, -2], memory);
    check(&[f32::NAN, 0.1, 2.5, f32::INFINITY, f32::MIN, 0.9, f32::NEG_INFINITY], memory);
    check(&[f64::NAN, 0.1, 2.5_f64.next_up(), -1e301, 0.9], memory);
}

fn outlines_of_whole_pixels(memory: Memory) {
    for (size, count) in [(Size::new(70, 45), 2000), (Size::new(70, 45), 0), (Size::new(33000, 1), 3)] {
        let inside = scattered(size, count);
        let outside: Vec<_> = inside.iter().map(|inside| !inside).collect();
        let beside = |index: usize| index.saturating_sub(1)..inside.len().min(index + 2);
        // Only these can be nearest to a pixel inside.
        let rim: Vec<_> =
            (0..inside.len()).map(|i| outside[i] && (size.height > 1 || inside[beside(i)].contains(&true))).collect();
        let (inwards, outwards) = (roots(&nearest(&inside, size)), roots(&nearest(&rim, size)));
        let want =
            (0..inside.len()).map(|i| if inside[i] { outwards[i] as f32 - 0.5 } else { 0.5 - inwards[i] as f32 });
        let values: Vec<_> = inside.iter().map(|&inside| if inside { 3.0 } else { 0.2 }).collect();
        let (src, want) = (upload(&values, size, memory), want.collect::<Vec<_>>());
        let settings = SignedDistanceSettings { cutoff: 0.3, ..SignedDistanceSettings::DEFAULT };
        for_each_setting(memory, || assert_same(&signed(&src, settings), &want, |_| size.to_string()));
    }
}

fn a_slanted_outline(memory: Memory) {
    const FINE: usize = 32;
    let size = Size::new(80, 80);
    let depth = |x: f64, y: f64| (x - 40.0) * 0.96 + (y - 40.2) * 0.28;
    let place = |index: usize| ((index % size.width) as f64, (index / size.width) as f64);
    let coverage = |(x, y): (f64, f64)| {
        let part = |step: usize| (step as f64 + 0.5) / FINE as f64 - 0.5;
        (0..FINE * FINE).filter(|i| depth(x + part(i % FINE), y + part(i / FINE)) > 0.0).count() as f32
            / (FINE * FINE) as f32
    };
    let src = upload(&(0..size.width * size.height).map(place).map(coverage).collect::<Vec<_>>(), size, memory);
    // The nearest points of these rows are within the image.
    let check = |got: Vec<f32>, want: &dyn Fn(f64, f64) -> f64, allowed: f64| {
        for (index, &got) in got.iter().enumerate().take(60 * size.width).skip(20 * size.width) {
            let (x, y) = place(index);
            assert!((f64::from(got) - want(x, y)).abs() < allowed, "{got} at {x}, {y} is not {}", want(x, y));
        }
    };
    for_each_setting(memory, || {
        for (antialiases, shift, allowed) in [(false, [0.0; 2], 0.3), (true, [0.0; 2], 0.15), (true, [0.4, -0.3], 0.15)]
        {
            let got = signed(&src, SignedDistanceSettings { cutoff: 0.0, shift, antialiases });
            check(got, &|x, y| depth(x + shift[0], y + shift[1]), allowed);
        }
        let to_black = distances(&src, DistanceSettings { antialiases: true, ..DistanceSettings::DEFAULT });
        check(to_black, &|x, y| depth(x, y).max(0.0), 0.15);
    });
}

fn refusals(memory: Memory) {
    let (size, settings) = (Size::new(32769, 1), DistanceSettings::DEFAULT);
    let (src, mut floats) = (Image::<u8, C1>::new(size, memory).unwrap(), Image::<f32, C1>::new(size, memory).unwrap());
    let (mut shorts, mut sites) = (Image::<u16, C1>::new(size, memory).unwrap(), Image::new(size, memory).unwrap());
    let run = |dst: AnyDistanceOutputs<'_>, settings| {
        distance_transform_any(src.view().into(), dst, Scratch::NONE, settings, STREAM).unwrap_err()
    };
    let with_sites = DistanceOutputs::<f32> { distances: None, sites: Some(sites.view_mut()), offsets: None };
    assert_eq!(run(with_sites.into(), settings), Error::TooLarge);
    let part = DistanceOutputs::from(floats.view_mut().roi(Rect::new(0, 0, 5, 1)).unwrap());
    assert!(matches!(run(part.into(), settings), Error::SizeMismatch(..)));
    let smooth = DistanceSettings { antialiases: true, ..settings };
    assert!(matches!(run(DistanceOutputs::from(shorts.view_mut()).into(), smooth), Error::TypeMismatch { .. }));
    let reversed = DistanceSettings { least: 1.0, ..settings };
    assert!(matches!(run(DistanceOutputs::from(floats.view_mut()).into(), reversed), Error::Setting { .. }));
}
