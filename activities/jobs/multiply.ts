import { tf } from '../../runtime/tensorflow.ts';

/** The smallest piece of work that shows native TensorFlow computing. */
export default async function multiply([a, b]: [number, number]): Promise<number> {
  return tf.tidy(() => tf.matMul([[a]], [[b]]).dataSync()[0]);
}
