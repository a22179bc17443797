// https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
import { all, Answer, any } from '../network/answer';
import { isKnown } from '../network/unknown-text';

export interface Taint {
  readonly key: string;
  readonly value: string;
  /** `NoSchedule` or `NoExecute`. */
  readonly effect: string;
  /** Whether an agent on the node may remove the taint. The default is false. */
  readonly mayBeRemoved?: boolean;
  /** Whether the user data sets the taint, and not the node group. The default is false. */
  readonly isFromUserData?: boolean;
}

export interface Toleration {
  readonly key?: string;
  readonly operator?: string;
  readonly value?: string;
  readonly effect?: string;
}

function isSame(a: string, b: string): Answer {
  if (a === b) return 'yes';
  return isKnown(a + b) ? 'no' : 'maybe';
}

/** A toleration with no key matches every key, and one with no effect matches every effect. */
export function tolerates(tolerations: Toleration[], taint: Taint): Answer {
  return any(tolerations.map(({ key, operator = 'Equal', value = '', effect }) => all([
    key ? isSame(key, taint.key) : 'yes',
    effect ? isSame(effect, taint.effect) : 'yes',
    any([isSame(operator, 'Exists'), isSame(value, taint.value)]),
  ])));
}
