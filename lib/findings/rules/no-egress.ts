import { Assessment, Path } from '../../cluster/assessment';
import { subnetsIn } from '../../cluster/paths';
import { fixesForPaths } from '../fixes';
import { consequence, describeCauses } from '../path-causes';
import { pathRule } from '../path-rule';
import { headlineAbout } from '../phrases';

/** A caller needs an AWS service, and has neither a working way out nor an endpoint that it would use. */
export const noEgress = pathRule({
  id: 'no-egress',
  destinations: ['service'],
  covers: ({ trace }) => trace.obstacle?.kind === 'no-route',
  isEnforced: true,
  describe: (paths, assessment) => ({
    ...headlineAbout(subnetsIn(paths), (subnets) => `${subnets} cannot reach AWS services that the cluster needs.`),
    ...describeCauses(paths, explain(paths, assessment)),
    fixes: fixesForPaths(paths, assessment),
  }),
});

function explain(paths: Path[], { cluster }: Assessment): string[] {
  const sentences = [consequence(paths)];
  if (paths.some(({ caller }) => caller.kind.startsWith('preflight-'))) {
    sentences.push('The preflight responder answers CloudFormation for this library. '
      + 'It is in a VPC because of placeClusterHandlerInVpc, a property injector or an aspect.');
  }
  const handlerHasProxy = cluster.callers.some(({ kind, proxied, hasOnlyHttpProxy }) => kind.startsWith('kubectl-handler') && (proxied || hasOnlyHttpProxy));
  if (handlerHasProxy && paths.some(({ caller }) => caller.kind === 'kubectl-framework')) {
    sentences.push('The proxy in kubectlEnvironment does not help here: CDK does not give it to the framework function of the kubectl handler.');
  }
  return sentences;
}
