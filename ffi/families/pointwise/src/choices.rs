//! NPP's enums and channel orders.

use std::ffi::c_int;

use oxpp_ffi_arguments::*;
use oxpp_pointwise::{Colours, Comparison, Composite, CompositeSettings, Side};

pub fn side(operation: Named<NppCmpOp>) -> Outcome<Side> {
    operation.one_of(&[(NPP_CMP_LESS, Side::Below), (NPP_CMP_GREATER, Side::Above)], NPP_NOT_SUPPORTED_MODE_ERROR)
}

pub fn comparison(operation: Named<NppCmpOp>) -> Outcome<Comparison> {
    let choices = [
        (NPP_CMP_LESS, Comparison::Less),
        (NPP_CMP_LESS_EQ, Comparison::LessOrEqual),
        (NPP_CMP_EQ, Comparison::Equal),
        (NPP_CMP_GREATER_EQ, Comparison::GreaterOrEqual),
        (NPP_CMP_GREATER, Comparison::Greater),
    ];
    operation.one_of(&choices, NPP_NOT_SUPPORTED_MODE_ERROR)
}

pub fn compositing(operator: Named<NppiAlphaOp>) -> Outcome<CompositeSettings> {
    use {Colours::*, Composite::*};
    let choices = [
        (NPPI_OP_ALPHA_OVER, (Over, Straight)),
        (NPPI_OP_ALPHA_IN, (In, Straight)),
        (NPPI_OP_ALPHA_OUT, (Out, Straight)),
        (NPPI_OP_ALPHA_ATOP, (Atop, Straight)),
        (NPPI_OP_ALPHA_XOR, (Xor, Straight)),
        (NPPI_OP_ALPHA_PLUS, (Plus, Straight)),
        (NPPI_OP_ALPHA_OVER_PREMUL, (Over, Premultiplied)),
        (NPPI_OP_ALPHA_IN_PREMUL, (In, Premultiplied)),
        (NPPI_OP_ALPHA_OUT_PREMUL, (Out, Premultiplied)),
        (NPPI_OP_ALPHA_ATOP_PREMUL, (Atop, Premultiplied)),
        (NPPI_OP_ALPHA_XOR_PREMUL, (Xor, Premultiplied)),
        (NPPI_OP_ALPHA_PLUS_PREMUL, (Plus, Premultiplied)),
        (NPPI_OP_ALPHA_PREMUL, (First, Straight)),
    ];
    let (operation, colours) = operator.one_of(&choices, NPP_NOT_SUPPORTED_MODE_ERROR)?;
    Ok(CompositeSettings { operation, colours })
}

pub fn straight_compositing(operator: Named<NppiAlphaOp>) -> Outcome<CompositeSettings> {
    let settings = compositing(operator)?;
    let premultiplies = settings.colours == Colours::Premultiplied || settings.operation == Composite::First;
    operator.refuse_if(premultiplies, NPP_NOT_SUPPORTED_MODE_ERROR, "a colour key takes no PREMUL operator")?;
    Ok(settings)
}

/// # Safety
/// `order` must be null, the GPU's, or point at `N` ints.
pub unsafe fn channel_order<const N: usize>(order: Named<*const c_int>) -> Outcome<[usize; 4]> {
    // SAFETY: the array is null, the GPU's, or `N` ints.
    let (entries, mut channels) = (unsafe { each_named::<_, N>(order) }?, [0; 4]);
    for (channel, entry) in channels.iter_mut().zip(entries) {
        *channel = entry.count(NPP_BAD_ARGUMENT_ERROR)?;
    }
    Ok(channels)
}
