// `TextDecoderStream` and `TextEncoderStream`, which the engine lacks.

/** Has the two ends of a `TransformStream`, which is all that `pipeThrough` asks for. */
class Pair {
  readonly readable: ReadableStream;
  readonly writable: WritableStream;

  constructor(transformer: Transformer) {
    const { readable, writable } = new TransformStream(transformer);
    this.readable = readable;
    this.writable = writable;
  }
}

export class TextDecoderStream extends Pair {
  constructor(encoding?: string, options?: TextDecoderOptions) {
    const decoder = new TextDecoder(encoding, options);
    const pass = (text: string, controller: TransformStreamDefaultController) => {
      if (text) controller.enqueue(text);
    };
    super({
      transform: (bytes, controller) => pass(decoder.decode(bytes, { stream: true }), controller),
      flush: (controller) => pass(decoder.decode(), controller),
    });
  }
}

export class TextEncoderStream extends Pair {
  constructor() {
    const encoder = new TextEncoder();
    // The first half of a surrogate pair waits for the second.
    let held = "";
    super({
      transform(chunk, controller) {
        const text = held + chunk;
        held = /[\ud800-\udbff]$/.exec(text)?.[0] ?? "";
        if (text !== held) controller.enqueue(encoder.encode(text.slice(0, text.length - held.length)));
      },
      flush(controller) {
        if (held) controller.enqueue(encoder.encode(held));
      },
    });
  }
}

Object.assign(globalThis, { TextDecoderStream, TextEncoderStream });
