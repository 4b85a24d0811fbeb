pub mod oxpp_pictures;
mod oxpp_preprocess;
