/** Decodes each of cases.py's cases. `read` gives a file's bytes, in Node or in a browser. */
export async function compare({ decode, decode16 }, read) {
  const cases = JSON.parse(new TextDecoder().decode(await read("cases.json")));
  const differing = [];
  for (const { file, options, wanted, width } of cases) {
    const bytes = await read(file), samples = new Uint16Array(await read(wanted));
    const [deep, plain] = await Promise.all([decode16(bytes, options), decode(bytes, options)]);
    const same = [deep, plain].every((picture) =>
      picture.width === width && 4 * width * picture.height === samples.length) &&
      samples.every((sample, i) =>
        deep.data[i] === sample && plain.data[i] === Math.round(sample / 257));
    if (!same) differing.push(`${file} ${JSON.stringify(options)}`);
  }
  return { compared: cases.length, differing };
}
