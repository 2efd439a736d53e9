import { ATTRIBUTE, type NativeAttribute } from './binding.ts';

/** A NodeDef. Its attributes are AttrValue messages in protobuf's text format. */
export interface GraphNode {
  name: string;
  op: string;
  /** `node:output` for a value, and `^node` for a node that must only have run. */
  inputs: string[];
  attributes: Record<string, string>;
}

export const SAVED_MODEL_TAG = 'serve';
/** The GraphDef version of TensorFlow 2.8. Graphs that state none are read by rules from 2016. */
const PRODUCER = 987;

/** The contents of a `saved_model.pbtxt`. */
export function savedModelText(nodes: GraphNode[]): string {
  const graph = `${nodes.map(nodeText).join('\n')} versions { producer: ${PRODUCER} }`;
  return `meta_graphs { meta_info_def { tags: "${SAVED_MODEL_TAG}" } graph_def { ${graph} } }`;
}

export function attributeTexts(attributes: NativeAttribute[]): Record<string, string> {
  return Object.fromEntries(attributes.map((attribute) => [attribute.name, attributeText(attribute)]));
}

export function tensorText(dtype: number, shape: number[], values: ArrayLike<number> & ArrayBufferView): string {
  const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const content = Array.from(bytes, (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  return `tensor { dtype: ${dtype} tensor_shape { ${dimensions(shape)} } tensor_content: "${content}" }`;
}

function nodeText({ name, op, inputs, attributes }: GraphNode): string {
  const entries = Object.entries(attributes).map(([key, value]) => `attr { key: "${key}" value { ${value} } }`);
  return `node { name: "${name}" op: "${op}" input: ${JSON.stringify(inputs)} ${entries.join(' ')} }`;
}

function attributeText({ type, value }: NativeAttribute): string {
  if (type === ATTRIBUTE.shape) return `shape { ${dimensions(value as number[])} }`;
  const field = `${['s', 'i', 'f', 'b', 'type'][type]}: ${JSON.stringify(value)}`;
  return Array.isArray(value) ? `list { ${field} }` : field;
}

const dimensions = (shape: number[]): string => shape.map((size) => `dim { size: ${size} }`).join(' ');
