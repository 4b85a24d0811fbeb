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

pub fn compositing(operator: Named<NppiAlphaOp>) -> Outcome<(Composite, Colours)> {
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
    operator.one_of(&choices, NPP_NOT_SUPPORTED_MODE_ERROR)
}

/// # Safety
/// `order` must be null or point at `N` ints.
pub unsafe fn channel_order<const N: usize>(order: Named<*const c_int>) -> Outcome<[usize; N]> {
    // SAFETY: the caller's promise.
    let entries: [c_int; N] = unsafe { host_array(order) }?;
    entries.iter().try_for_each(|&value| Named { name: order.name, value }.count(NPP_BAD_ARGUMENT_ERROR).map(drop))?;
    Ok(entries.map(|entry| entry as usize))
}

