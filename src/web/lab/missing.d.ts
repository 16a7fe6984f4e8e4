// What browsers have, and TypeScript 4 does not know of.
declare class CompressionStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(format: "deflate");
}
declare class DecompressionStream extends CompressionStream {}
declare class OffscreenCanvas {
  constructor(width: number, height: number);
  getContext(kind: "2d", settings: CanvasRenderingContext2DSettings): CanvasRenderingContext2D;
}
