import * as v from 'valibot';
import { FAULTS, Target } from '../../lib/kubernetes/connection';

export interface ProbeRequest {
  readonly targets: (Target & { readonly patienceMs: number })[];
}

/** The answer has one connection for each target of the request, in the same order. */
export const ProbeAnswer = v.object({
  connections: v.array(v.variant('ok', [
    v.object({ ok: v.literal(true), address: v.string() }),
    v.object({
      ok: v.literal(false),
      fault: v.picklist(FAULTS),
      detail: v.string(),
      addresses: v.array(v.string()),
    }),
  ])),
});

export type ProbeAnswer = v.InferOutput<typeof ProbeAnswer>;
