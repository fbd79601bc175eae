// Long lists of numbers come as varints, in gzip, in base64.

/** @param {string} base64 */
async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  // @ts-ignore: TypeScript 4.8 does not know DecompressionStream.
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

class Varints {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  next() {
    const {bytes} = this;
    let value = 0;
    let scale = 1;
    for (; bytes[this.at] >= 128; scale *= 128) value += (bytes[this.at++] - 128) * scale;
    return value + bytes[this.at++] * scale;
  }
}
