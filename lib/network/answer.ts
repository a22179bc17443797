/** The answer to a question is `maybe` if we cannot see enough to decide it. */
export type Answer = 'yes' | 'no' | 'maybe';

const OPPOSITES = { yes: 'no', no: 'yes', maybe: 'maybe' } as const;

export const not = (answer: Answer): Answer => OPPOSITES[answer];

export function any(answers: Answer[]): Answer {
  if (answers.includes('yes')) return 'yes';
  return answers.includes('maybe') ? 'maybe' : 'no';
}

export const all = (answers: Answer[]): Answer => not(any(answers.map(not)));

export function answerOf(value: boolean | undefined): Answer {
  if (value === undefined) return 'maybe';
  return value ? 'yes' : 'no';
}
