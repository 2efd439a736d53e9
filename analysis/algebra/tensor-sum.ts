import type { Tensor } from '@tensorflow/tfjs-core';
import { tf } from '../../runtime/tensorflow.ts';

/** A running sum that outlives the `tidy` scopes in which its terms are made. */
export class TensorSum {
  private total?: Tensor;

  add(term: Tensor): void {
    const before = this.total;
    this.total = tf.keep(before ? tf.add(before, term) : term);
    before?.dispose();
  }

  /** The values, after which the sum is freed. */
  take(): Float32Array {
    if (!this.total) throw new RangeError('Nothing was added.');
    const values = this.total.dataSync<'float32'>();
    this.total.dispose();
    return values;
  }
}
