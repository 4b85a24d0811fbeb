// What GpuMat and HostMem share: the same fields, and a count of the headers that own the pixels.
#pragma once

#include "../call.hpp"

namespace cv::cuda::bridge {

template <class Matrix>
void update_continuity(Matrix& matrix) {
    matrix.flags &= ~Mat::CONTINUOUS_FLAG;
    if (matrix.rows == 1 || matrix.step == matrix.cols * matrix.elemSize()) matrix.flags |= Mat::CONTINUOUS_FLAG;
}

// Describes the whole of the pixels at matrix.data, whose step is matrix.step.
template <class Matrix>
void describe_whole(Matrix& matrix, int rows, int cols, int type) {
    matrix.flags = Mat::MAGIC_VAL | CV_MAT_TYPE(type);
    matrix.rows = rows;
    matrix.cols = cols;
    const size_t row_bytes = cols * matrix.elemSize();
    if (rows == 1) matrix.step = row_bytes;
    matrix.dataend = matrix.datastart = matrix.data;
    if (matrix.data && rows > 0) matrix.dataend += matrix.step * (rows - 1) + row_bytes;
    update_continuity(matrix);
}

// Gives up this header's share. `free` is called if it was the last.
template <class Matrix, class Free>
void release_share(Matrix& matrix, Free free) {
    if (matrix.refcount && CV_XADD(matrix.refcount, -1) == 1) free();
    matrix.dataend = matrix.data = matrix.datastart = nullptr;
    matrix.step = matrix.rows = matrix.cols = 0;
    matrix.refcount = nullptr;
}

template <class Matrix>
bool is_already(const Matrix& matrix, int rows, int cols, int type) {
    CV_Assert(rows >= 0 && cols >= 0);
    return matrix.data && matrix.rows == rows && matrix.cols == cols && matrix.type() == CV_MAT_TYPE(type);
}

// A count of 0 keeps the matrix's own.
template <class Matrix>
Matrix reshaped(Matrix matrix, int channels, int rows) {
    if (channels == 0) channels = matrix.channels();
    CV_Assert(channels > 0 && channels <= CV_CN_MAX && rows >= 0);
    int64 row_length = int64(matrix.cols) * matrix.channels();
    const int64 length = row_length * matrix.rows;
    if (rows == 0 && row_length % channels != 0) rows = int(length / channels);
    if (rows != 0 && rows != matrix.rows) {
        if (!matrix.isContinuous()) CV_Error(Error::BadStep, "only a continuous matrix can get another number of rows");
        if (length % rows != 0) CV_Error(Error::StsBadArg, "the elements do not fill that number of rows");
        row_length = length / rows;
        matrix.rows = rows;
        matrix.step = row_length * matrix.elemSize1();
    }
    if (row_length % channels != 0) CV_Error(Error::BadNumChannels, "a row does not fill pixels of that many channels");
    CV_Assert(row_length / channels <= INT_MAX);
    matrix.cols = int(row_length / channels);
    matrix.flags = (matrix.flags & ~CV_MAT_TYPE_MASK) | CV_MAKETYPE(matrix.depth(), channels);
    return matrix;
}

// The shape, in bytes and rows, of an allocation that holds `bytes` without gaps.
inline Size in_one_piece(size_t bytes) {
    // Rows of this length have no padding in any kind of memory.
    constexpr size_t longest_row = 1 << 16;
    const size_t rows = (bytes + longest_row - 1) / longest_row;
    CV_Assert(rows <= INT_MAX);
    return {int(std::min(bytes, longest_row)), int(rows)};
}

}  // namespace cv::cuda::bridge
