// Our provider without a template: the real provider framework, in front of the bundled responder.
import { randomUUID } from 'node:crypto';
import * as path from 'node:path';
import { Answer, CustomResources, Request } from './custom-resources';
import { asset, RUNTIME_MODULES } from '../lambda-function';
import { Region } from '../network/region';

const FRAMEWORK = path.join(RUNTIME_MODULES, 'aws-cdk-lib/custom-resources/lib/provider-framework/runtime');

export class Provider {
  private readonly customResources: CustomResources;

  constructor(private readonly region: Region) {
    this.customResources = new CustomResources(region);
  }

  /** Sends a Create, unless the request says otherwise, to functions of its own. `log` is the responder's. */
  public async send(request: Partial<Request>): Promise<Answer & { log: string }> {
    const { region } = this;
    // As long as Lambda and CloudFormation allow, because they count toward the size of the answer.
    const responder = await region.define(randomUUID().padEnd(64, 'r'), { code: asset('responder'), hasShortPauses: true });
    const StackId = `arn:${region.partition}:cloudformation:${region.name}:111122223333:stack/${'S'.repeat(128)}/${randomUUID()}`;
    const environment = { NODE_PATH: RUNTIME_MODULES, USER_ON_EVENT_FUNCTION_ARN: responder };
    const ServiceToken = await region.define(randomUUID(), { code: FRAMEWORK, handler: 'framework.onEvent', environment });
    const answer = await this.customResources.send({
      RequestType: 'Create',
      ResourceType: 'Custom::Other',
      StackId,
      LogicalResourceId: 'L'.repeat(255),
      ...request,
      ResourceProperties: { ServiceToken, ...request.ResourceProperties },
    });
    return { ...answer, log: region.lambda.log(responder) };
  }
}
