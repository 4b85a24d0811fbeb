pub mod oxpp_preprocess;
