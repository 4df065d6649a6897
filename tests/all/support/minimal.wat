;; A tool whose handler returns `1`, for shapes that no compiler emits.
(component
  ;; EXTRA
  (core module $tool
    (memory (export "memory") 1)
    (data (i32.const 100) "{\"type\":\"object\"}1")
    (data (i32.const 8) "\64\00\00\00\11\00\00\00")
    (data (i32.const 16) "\00\00\00\00\75\00\00\00\01\00\00\00")
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 1024)
    (func (export "text") (result i32) i32.const 8)
    (func (export "handler") (param i32 i32) (result i32) i32.const 16))
  (core instance $tool (instantiate $tool))
  (alias core export $tool "memory" (core memory $memory))
  (alias core export $tool "realloc" (core func $realloc))
  (type $failure (record (field "code" string) (field "message" string)))
  (func $text (result string) (canon lift (core func $tool "text") (memory $memory)))
  (func $handler (param "input" string) (result (result string (error $failure)))
    (canon lift (core func $tool "handler") (memory $memory) (realloc $realloc)))
  (instance $exports
    (export "failure" (type $failure))
    (export "description" (func $text))
    (export "input-schema" (func $text))
    (export "handler" (func $handler)))
  (export "toolcell:tool/tool@0.1.0" (instance $exports)))
