#include <algorithm>
#include <cmath>
#include <opencv2/cudaarithm/elements.hpp>
#include <opencv2/imgproc.hpp>

#include "../call.hpp"
#include "../cudaimgproc/otsu.hpp"

namespace cv::cuda {

using namespace bridge;

namespace {

// Two images, or an image and a Scalar on either side of it.
struct ElementOperands {
    Image first, second;
    Scalar values;
    bool is_reversed = false, is_one_number = false;

    ElementOperands(Call& call, InputArray src1, InputArray src2) : is_reversed(src1.kind() == _InputArray::MATX) {
        InputArray image = is_reversed ? src2 : src1, other = is_reversed ? src1 : src2;
        if (image.kind() == _InputArray::MATX) CV_Error(Error::StsBadArg, "one of the operands must be an image");
        first = call.input(image);
        if (other.kind() != _InputArray::MATX) {
            second = call.input(other);
            if (second.size() != first.size()) CV_Error(Error::StsUnmatchedSizes, "the operands differ in size");
            return;
        }
        const size_t count = other.total() * other.channels();
        CV_CheckLE(count, size_t(4), "a scalar has at most four numbers");
        if (other.depth() == CV_64F) std::copy_n(static_cast<const double*>(other.getObj()), count, values.val);
        else other.getMat().convertTo(Mat(other.size(), CV_64FC(other.channels()), values.val), CV_64F);
        is_one_number = count == 1;
    }

    const double* constants() const { return second.empty() ? values.val : nullptr; }

    void require_one_type() const {
        if (!second.empty()) CV_CheckTypeEQ(second.type(), first.type(), "the operands must have one type");
    }

    // Sees them and the output as one channel where that makes no difference, so that any number of channels works.
    void flatten(Image& output) {
        const int count = first.channels();
        const auto is_first_value = [&](double value) { return value == values[0]; };
        if (second.empty() ? !std::all_of(values.val, values.val + std::min(count, 4), is_first_value)
                           : second.channels() != count)
            return;
        first = first.flat(), output = output.flat();
        if (!second.empty()) second = second.flat();
    }

    NppStatus run(OxppArithmeticSettings settings, Image output, const Image& mask, cudaStream_t stream) {
        if (mask.empty()) flatten(output);
        settings.is_reversed = is_reversed;
        return oxppArithmetic(first, second, constants(), output, mask, &settings, stream);
    }
};

Image output_under(Call& call, const Image& mask, OutputArray dst, Size size, int type) {
    return mask.empty() ? call.output(dst, size, type) : call.partial_output(dst, size, type);
}

void apply_operator(OxppOperator operation, InputArray src1, InputArray src2, OutputArray dst, InputArray mask,
                    double scale, int dtype, Stream& stream) {
    Call call(stream);
    ElementOperands operands(call, src1, src2);
    const Image &first = operands.first, &second = operands.second;
    const bool is_scaled = operation == OXPP_OPERATOR_MUL || operation == OXPP_OPERATOR_DIV;
    const bool is_weight = is_scaled && second.type() == CV_32FC1 && first.channels() > 1;
    if (!is_weight && (dtype < 0 || second.channels() != first.channels())) operands.require_one_type();
    if (operands.is_one_number && (operation == OXPP_OPERATOR_MIN || operation == OXPP_OPERATOR_MAX))
        operands.values = Scalar::all(operands.values[0]);

    const int depth = dtype < 0 ? first.depth() : CV_MAT_DEPTH(dtype);
    OxppArithmeticSettings settings = oxppArithmeticDefaults();
    settings.operation = operation;
    settings.scale = scale;
    settings.zero_divisor_gives_zero = true;
    settings.truncates = !second.empty() && scale == 1 && std::max({first.depth(), second.depth(), depth}) <= CV_32S;
    const Image where = call.mask(mask, first.size());
    const Image to = output_under(call, where, dst, first.size(), CV_MAKETYPE(depth, first.channels()));
    call.finish(operands.run(settings, to, where, call.stream()));
}

// The same bits as integers. Eight bytes are two channels.
int integer_type_like(int type) {
    const int bytes = CV_ELEM_SIZE1(type), channels = CV_MAT_CN(type);
    if (CV_MAT_DEPTH(type) <= CV_32S) return type;
    return bytes == 1 ? CV_8UC(channels) : bytes == 2 ? CV_16SC(channels) : CV_32SC(channels * bytes / 4);
}

// `inverts` takes all ones for the Scalar.
void apply_to_bits(OxppOperator operation, InputArray src1, InputArray src2, OutputArray dst, InputArray mask,
                   Stream& stream, bool inverts = false) {
    Call call(stream);
    ElementOperands operands(call, src1, src2);
    operands.require_one_type();
    const Size size = operands.first.size();
    const int type = operands.first.type(), bits = integer_type_like(type), depth = CV_MAT_DEPTH(bits);
    const double range = std::ldexp(1.0, 8 * CV_ELEM_SIZE1(bits));
    const bool is_signed = depth != CV_8U && depth != CV_16U;
    if (inverts) {
        operands.values = Scalar::all(is_signed ? -1 : range - 1);
    } else if (operands.second.empty()) {
        CV_CheckType(type, CV_ELEM_SIZE1(type) <= 4, "a Scalar gives at most 32 bits");
        // Programs write a signed type's top bit either way.
        for (double& value : operands.values.val)
            if (is_signed && value >= range / 2) value = std::min(value, range - 1) - range;
    }
    operands.first = operands.first.as(bits);
    if (!operands.second.empty()) operands.second = operands.second.as(bits);
    OxppArithmeticSettings settings = oxppArithmeticDefaults();
    settings.operation = operation;
    const Image where = call.mask(mask, size);
    call.finish(operands.run(settings, output_under(call, where, dst, size, type).as(bits), where, call.stream()));
}

// Gives `work` the source and a destination of its type.
template <class Work>
void apply_in_own_type(InputArray src, OutputArray dst, Stream& stream, Work work) {
    Call call(stream);
    const Image from = call.input(src), to = call.output(dst, from.size(), from.type());
    call.finish(work(from, to, call.stream()));
}

void apply_math(OxppMathFunction function, InputArray src, OutputArray dst, Stream& stream) {
    apply_in_own_type(src, dst, stream, [&](const Image& from, const Image& to, cudaStream_t handle) {
        const OxppMathSettings settings{function};
        return oxppMath(from.flat(), to.flat(), &settings, handle);
    });
}

Vec<Npp32u, 4> shift_counts(Scalar_<int> counts) {
    if (*std::min_element(counts.val, counts.val + 4) < 0) CV_Error(Error::StsOutOfRange, "a shift must not be negative");
    return {Npp32u(counts[0]), Npp32u(counts[1]), Npp32u(counts[2]), Npp32u(counts[3])};
}

OxppComparison comparison_of(int relation, bool is_reversed) {
    switch (relation) {
        case CMP_EQ: return OXPP_COMPARISON_EQUAL;
        case CMP_NE: return OXPP_COMPARISON_NOT_EQUAL;
        case CMP_GT: return is_reversed ? OXPP_COMPARISON_LESS : OXPP_COMPARISON_GREATER;
        case CMP_LT: return is_reversed ? OXPP_COMPARISON_GREATER : OXPP_COMPARISON_LESS;
        case CMP_GE: return is_reversed ? OXPP_COMPARISON_LESS_OR_EQUAL : OXPP_COMPARISON_GREATER_OR_EQUAL;
        case CMP_LE: return is_reversed ? OXPP_COMPARISON_GREATER_OR_EQUAL : OXPP_COMPARISON_LESS_OR_EQUAL;
    }
    CV_Error(Error::StsBadArg, "the comparison must be one of the CMP_ constants");
}

OxppThresholdRule threshold_rule_of(int type) {
    switch (type) {
        case THRESH_BINARY: return OXPP_THRESHOLD_RULE_BINARY;
        case THRESH_BINARY_INV: return OXPP_THRESHOLD_RULE_BINARY_INVERTED;
        case THRESH_TRUNC: return OXPP_THRESHOLD_RULE_TRUNCATE;
        case THRESH_TOZERO: return OXPP_THRESHOLD_RULE_TO_ZERO;
        case THRESH_TOZERO_INV: return OXPP_THRESHOLD_RULE_TO_ZERO_INVERTED;
    }
    CV_Error(Error::StsBadArg, "the type must be one of the five THRESH_ rules, with or without THRESH_OTSU");
}

}  // namespace

void add(InputArray src1, InputArray src2, OutputArray dst, InputArray mask, int dtype, Stream& stream) {
    apply_operator(OXPP_OPERATOR_ADD, src1, src2, dst, mask, 1, dtype, stream);
}

void subtract(InputArray src1, InputArray src2, OutputArray dst, InputArray mask, int dtype, Stream& stream) {
    apply_operator(OXPP_OPERATOR_SUB, src1, src2, dst, mask, 1, dtype, stream);
}

void multiply(InputArray src1, InputArray src2, OutputArray dst, double scale, int dtype, Stream& stream) {
    apply_operator(OXPP_OPERATOR_MUL, src1, src2, dst, noArray(), scale, dtype, stream);
}

void divide(InputArray src1, InputArray src2, OutputArray dst, double scale, int dtype, Stream& stream) {
    apply_operator(OXPP_OPERATOR_DIV, src1, src2, dst, noArray(), scale, dtype, stream);
}

void absdiff(InputArray src1, InputArray src2, OutputArray dst, Stream& stream) {
    apply_operator(OXPP_OPERATOR_ABS_DIFF, src1, src2, dst, noArray(), 1, -1, stream);
}

void min(InputArray src1, InputArray src2, OutputArray dst, Stream& stream) {
    apply_operator(OXPP_OPERATOR_MIN, src1, src2, dst, noArray(), 1, -1, stream);
}

void max(InputArray src1, InputArray src2, OutputArray dst, Stream& stream) {
    apply_operator(OXPP_OPERATOR_MAX, src1, src2, dst, noArray(), 1, -1, stream);
}

void compare(InputArray src1, InputArray src2, OutputArray dst, int cmpop, Stream& stream) {
    Call call(stream);
    ElementOperands operands(call, src1, src2);
    operands.require_one_type();
    const OxppCompareSettings settings{comparison_of(cmpop, operands.is_reversed)};
    Image to = call.output(dst, operands.first.size(), CV_8UC(operands.first.channels()));
    operands.flatten(to);
    call.finish(oxppCompareElements(operands.first, operands.second, operands.constants(), to, &settings, call.stream()));
}

void bitwise_not(InputArray src, OutputArray dst, InputArray mask, Stream& stream) {
    apply_to_bits(OXPP_OPERATOR_XOR, src, Scalar(), dst, mask, stream, true);
}

void bitwise_and(InputArray src1, InputArray src2, OutputArray dst, InputArray mask, Stream& stream) {
    apply_to_bits(OXPP_OPERATOR_AND, src1, src2, dst, mask, stream);
}

void bitwise_or(InputArray src1, InputArray src2, OutputArray dst, InputArray mask, Stream& stream) {
    apply_to_bits(OXPP_OPERATOR_OR, src1, src2, dst, mask, stream);
}

void bitwise_xor(InputArray src1, InputArray src2, OutputArray dst, InputArray mask, Stream& stream) {
    apply_to_bits(OXPP_OPERATOR_XOR, src1, src2, dst, mask, stream);
}

void lshift(InputArray src, Scalar_<int> val, OutputArray dst, Stream& stream) {
    const auto counts = shift_counts(val);
    apply_in_own_type(src, dst, stream, [&](const Image& from, const Image& to, cudaStream_t handle) {
        const int type = from.depth() == CV_8S ? CV_8UC(from.channels()) : from.type();
        return oxppShiftLeft(from.as(type), to.as(type), counts.val, handle);
    });
}

void rshift(InputArray src, Scalar_<int> val, OutputArray dst, Stream& stream) {
    const auto counts = shift_counts(val);
    apply_in_own_type(src, dst, stream, [&](const Image& from, const Image& to, cudaStream_t handle) {
        return oxppShiftRight(from, to, counts.val, handle);
    });
}

void abs(InputArray src, OutputArray dst, Stream& stream) { apply_math(OXPP_MATH_FUNCTION_ABS, src, dst, stream); }

void sqr(InputArray src, OutputArray dst, Stream& stream) { apply_math(OXPP_MATH_FUNCTION_SQR, src, dst, stream); }

void sqrt(InputArray src, OutputArray dst, Stream& stream) { apply_math(OXPP_MATH_FUNCTION_SQRT, src, dst, stream); }

void exp(InputArray src, OutputArray dst, Stream& stream) { apply_math(OXPP_MATH_FUNCTION_EXP, src, dst, stream); }

void log(InputArray src, OutputArray dst, Stream& stream) { apply_math(OXPP_MATH_FUNCTION_LN, src, dst, stream); }

void pow(InputArray src, double power, OutputArray dst, Stream& stream) {
    apply_in_own_type(src, dst, stream, [&](const Image& from, const Image& to, cudaStream_t handle) {
        OxppPowSettings settings = oxppPowDefaults();
        settings.exponent = power;
        settings.of_magnitude = true;
        return oxppPow(from.flat(), to.flat(), &settings, handle);
    });
}

void addWeighted(InputArray src1, double alpha, InputArray src2, double beta, double gamma, OutputArray dst, int dtype,
                 Stream& stream) {
    Call call(stream);
    const Image a = call.input(src1), b = call.input(src2);
    if (a.size() != b.size() || a.channels() != b.channels())
        CV_Error(Error::StsUnmatchedSizes, "the operands differ in size or in channels");
    const int depth = dtype < 0 ? std::max(a.depth(), b.depth()) : CV_MAT_DEPTH(dtype);
    const Image to = call.output(dst, a.size(), CV_MAKETYPE(depth, a.channels()));
    const OxppWeightedSumSettings settings{alpha, beta, gamma};
    call.finish(oxppWeightedSum(a.flat(), b.flat(), to.flat(), &settings, call.stream()));
}

double threshold(InputArray src, OutputArray dst, double thresh, double maxval, int type, Stream& stream) {
    OxppApplyThresholdSettings settings{threshold_rule_of(type & ~THRESH_OTSU), thresh, maxval};
    if (type & THRESH_OTSU) settings.level = otsu_level(src, stream);
    apply_in_own_type(src, dst, stream, [&](const Image& from, const Image& to, cudaStream_t handle) {
        if (from.depth() <= CV_32S) settings.level = std::floor(settings.level);
        return oxppApplyThreshold(from.flat(), to.flat(), &settings, handle);
    });
    return settings.level;
}

void inRange(InputArray src, const Scalar& lowerb, const Scalar& upperb, OutputArray dst, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src), to = call.output(dst, from.size(), CV_8UC1);
    Scalar bounds[] = {lowerb, upperb};
    if (from.depth() <= CV_32S)
        for (Scalar& bound : bounds)
            for (double& value : bound.val) value = std::round(value);
    call.finish(oxppInRange(from, bounds[0].val, bounds[1].val, to, call.stream()));
}

}  // namespace cv::cuda
