import { Assessment, Path } from '../../cluster/assessment';
import { subnetsIn } from '../../cluster/paths';
import { fixesForDeadEnds } from '../fixes';
import { addEndpoints } from '../fixes/endpoints';
import { causeLines, consequence } from '../path-lines';
import { fixLines, headlineAbout } from '../phrases';
import { pathRule } from '../rule';

const WHY_THE_RESPONDER_IS_THERE = 'The preflight responder answers CloudFormation for this library. '
  + 'It is in a VPC because of placeClusterHandlerInVpc, a property injector or an aspect.';

const WHY_THE_PROXY_DOES_NOT_HELP = 'The proxy in kubectlEnvironment does not help here: CDK does not give it to the framework function of the kubectl handler.';

const bypassesProxy = (paths: Path[], { cluster }: Assessment) => paths.some(({ caller }) => caller.kind === 'kubectl-framework')
  && cluster.callers.some(({ kind, proxied, hasOnlyHttpProxy }) => kind.startsWith('kubectl-handler') && (proxied || hasOnlyHttpProxy));

/** A caller needs an AWS service, and has neither a working way out nor an endpoint that it would use. */
export const noEgress = pathRule({
  id: 'no-egress',
  destinations: ['service'],
  covers: ({ trace }) => trace.obstacle?.kind === 'no-route',
  isEnforced: true,
  describe: (paths, assessment) => [
    ...headlineAbout(subnetsIn(paths), (subnets) => `${subnets} cannot reach AWS services that the cluster needs.`),
    ...causeLines(paths),
    consequence(paths),
    ...paths.some(({ caller }) => caller.kind.startsWith('preflight-')) ? [WHY_THE_RESPONDER_IS_THERE] : [],
    ...bypassesProxy(paths, assessment) ? [WHY_THE_PROXY_DOES_NOT_HELP] : [],
    ...fixLines(fixesForDeadEnds(paths, assessment, [addEndpoints(assessment, paths)])),
  ],
});
