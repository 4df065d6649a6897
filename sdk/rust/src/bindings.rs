//! Bindings generated from the contract. The linker drops the imports that a tool does not call.

#![allow(unsafe_code, missing_docs)]

pub mod standard {
    wit_bindgen::generate!({
        path: "wit",
        world: "standard",
        pub_export_macro: true,
        export_macro_name: "export_standard",
    });
}

/// A world of its own, so that only a tool with a render function exports one.
pub mod renderer {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package toolcell:sdk; world renderer { export toolcell:tool/render@0.1.0; }",
        world: "toolcell:sdk/renderer",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_renderer",
    });
}

pub mod several {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package toolcell:several; world only-suite { export toolcell:tool/suite@0.1.0; }",
        world: "toolcell:several/only-suite",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_suite",
    });
}
