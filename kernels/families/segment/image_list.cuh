// Finds one of a launch's images. Twin of image_list.rs.
#pragma once

#include <declared/segment/image_list.cuh>
#include <loops/sample/pairs.cuh>

DEVICE ListedImage listed_image(const ImageSet& set, u32 index) {
    if (!set.list) return set.direct;
    ListedImage image = reinterpret_cast<const ListedImage*>(global(set.list))[index];
    if (!set.own_sizes) image.width = set.direct.width, image.height = set.direct.height;
    return image;
}

// An image that the host would refuse has no pixels. Call it after `await_previous_kernel`.
template <class T>
DEVICE Picture picture_in(const ImageSet& set, u32 index) {
    const ListedImage image = listed_image(set, index);
    const bool fits = u32(image.width) <= u32(set.direct.width) && u32(image.height) <= u32(set.direct.height);
    if (set.list && !(fits && usable<T>(image.data, image.step, image.width, 1))) return {};
    return {image.data, image.step, image.width, image.height};
}
